#include "store/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <mutex>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "core/pages.hpp"

namespace locusfit {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// HDF5 may have been built without thread safety. If it has it, error printing is per thread.
std::unique_lock<std::mutex> enter_hdf5() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

/// Owns an identifier of any kind. A failed one is negative and makes every call that gets it
/// fail in turn, so checking the last call of a chain is enough.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

Handle element_type(Hdf5Type type) {
  if (type != Hdf5Type::Run) {
    const std::array natives = {H5T_NATIVE_UINT8,  H5T_NATIVE_INT32, H5T_NATIVE_INT64,
                                H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
    return Handle(H5Tcopy(natives.at(static_cast<std::size_t>(type))));
  }
  Handle run(H5Tcreate(H5T_COMPOUND, sizeof(Run)));
  H5Tinsert(run, "start", offsetof(Run, start), H5T_NATIVE_INT32);
  H5Tinsert(run, "end", offsetof(Run, end), H5T_NATIVE_INT32);
  H5Tinsert(run, "channel", offsetof(Run, channel), H5T_NATIVE_INT32);
  H5Tinsert(run, "value", offsetof(Run, value), H5T_NATIVE_FLOAT);
  return run;
}

/// Texts have a fixed width, since checksums do not cover those of variable length.
Handle text_type(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, width);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

std::string unpadded(std::string_view text) {
  return std::string(text.substr(0, text.find_last_not_of('\0') + 1));
}

void require_written(bool written, const fs::path& path) {
  if (!written) throw InputError(path, "HDF5 cannot build this file", "check the free memory");
}

bool put_array(hid_t file, const std::string& name, hid_t type, const void* values,
               std::size_t count, const std::vector<std::size_t>& row,
               Hdf5Writer::Checksums checksums) {
  constexpr std::size_t chunk_bytes = 1 << 18;
  std::vector<hsize_t> shape = {count};
  for (const std::size_t size : row) {
    shape[0] /= std::max<std::size_t>(size, 1);
    shape.push_back(size);
  }
  const int rank = static_cast<int>(shape.size());
  const Handle space(H5Screate_simple(rank, shape.data(), nullptr));
  const Handle layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(layout, false);
  if (count > 0 && checksums == Hdf5Writer::Checksums::OfEachArray) {
    // Chunks of even size: the last one is stored whole, however little it holds.
    const hsize_t chunks = count * H5Tget_size(type) / chunk_bytes + 1;
    shape[0] = (shape[0] + chunks - 1) / chunks;
    if (H5Pset_chunk(layout, rank, shape.data()) < 0 || H5Pset_fletcher32(layout) < 0) return false;
  }
  const Handle array(H5Dcreate2(file, name.c_str(), type, space, H5P_DEFAULT, layout, H5P_DEFAULT));
  return array >= 0 &&
         (count == 0 || H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
}

bool put_attribute(hid_t file, const std::string& name, hid_t type, const void* value) {
  const Handle space(H5Screate(H5S_SCALAR));
  const Handle attribute(H5Acreate2(file, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  return H5Awrite(attribute, type, value) >= 0;
}

/// Makes HDF5 keep a file's bytes in `image`, where they outlive the file. H5Fget_file_image would
/// be simpler, but in HDF5 1.10 its copy has a wrong superblock checksum.
void keep_in_memory(hid_t access, std::string& image) {
  H5Pset_fapl_core(access, /*increment=*/1 << 12, /*backing_store=*/false);
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t, void* text) -> void* {
    try {
      std::string& bytes = *static_cast<std::string*>(text);
      if (size > bytes.capacity()) bytes.reserve(2 * size);  // What stays unused is never touched.
      if (size > bytes.size()) prefault(bytes.data() + bytes.size(), size - bytes.size());
      bytes.resize(size);
      return bytes.data();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return 0; };
  callbacks.udata_copy = [](void* text) { return text; };
  callbacks.udata_free = [](void*) { return 0; };
  callbacks.udata = &image;
  H5Pset_file_image_callbacks(access, &callbacks);
}

/// HDF5 reads a chunk that its index has lost as zeros, and the index of a file in HDF5 1.8's
/// format has no checksum. Ours are chunked by rows, and stored whole with a checksum of 4 bytes.
bool has_every_chunk(hid_t array) {
  const Handle layout(H5Dget_create_plist(array));
  if (H5Pget_layout(layout) != H5D_CHUNKED) return true;
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  H5Sget_simple_extent_dims(Handle(H5Dget_space(array)), shape.data(), nullptr);
  const int rank = H5Pget_chunk(layout, chunk.size(), chunk.data());
  if (rank < 1 || chunk[0] == 0) return false;
  const hsize_t bytes =
      std::accumulate(chunk.begin(), chunk.begin() + rank,
                      hsize_t{H5Tget_size(Handle(H5Dget_type(array)))}, std::multiplies());
  for (std::array<hsize_t, H5S_MAX_RANK> corner{}; corner[0] < shape[0]; corner[0] += chunk[0]) {
    hsize_t stored = 0;
    if (H5Dget_chunk_storage_size(array, corner.data(), &stored) < 0 || stored != bytes + 4)
      return false;
  }
  return true;
}

bool is_single(hid_t attribute) {
  return H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1;
}

bool is_fixed_text(hid_t type) {
  return H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
}

}  // namespace

Hdf5File::~Hdf5File() {
  const auto lock = enter_hdf5();
  if (id_ >= 0) H5Fclose(id_);
}

// HDF5 cannot close a file once a write to it has failed, and then crashes at exit. So it never
// touches the disk here: a full disk is met by `write_file`, outside the lock.
Hdf5Writer::Hdf5Writer(fs::path path, Checksums checksums)
    : Hdf5File(std::move(path)), checksums_(checksums) {
  const auto lock = enter_hdf5();
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_obj_track_times(creation, false);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // From this version on, the index of an array's chunks has a checksum too.
  H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
  keep_in_memory(access, image_);
  // HDF5 would load an existing file of the same name, and tells open files apart by name.
  static std::uint64_t files_made = 0;
  const std::string name = path_ / ("in-memory-" + std::to_string(files_made++));
  id_ = H5Fcreate(name.c_str(), H5F_ACC_TRUNC, creation, access);
  require_written(id_ >= 0, path_);
}

void Hdf5Writer::write_array(const std::string& name, Hdf5Type type, const void* values,
                             std::size_t count, const std::vector<std::size_t>& row) {
  const auto lock = enter_hdf5();
  require_written(put_array(id_, name, element_type(type), values, count, row, checksums_), path_);
}

void Hdf5Writer::write_texts(const std::string& name, std::span<const std::string> texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  std::string table;
  for (const std::string& text : texts) table.append(text).append(width - text.size(), '\0');
  const auto lock = enter_hdf5();
  require_written(
      put_array(id_, name, text_type(width), table.data(), texts.size(), {}, checksums_), path_);
}

void Hdf5Writer::set_attribute(const std::string& name, std::string_view text) {
  const std::string stored = text.empty() ? std::string(1, '\0') : std::string(text);
  const auto lock = enter_hdf5();
  require_written(put_attribute(id_, name, text_type(stored.size()), stored.data()), path_);
}

void Hdf5Writer::set_attribute(const std::string& name, std::int64_t number) {
  const auto lock = enter_hdf5();
  require_written(put_attribute(id_, name, H5T_NATIVE_INT64, &number), path_);
}

void Hdf5Writer::publish() {
  {
    const auto lock = enter_hdf5();
    require_written(H5Fclose(std::exchange(id_, H5I_INVALID_HID)) >= 0, path_);
  }
  write_file(path_, image_);
}

Hdf5Reader::Hdf5Reader(fs::path path, std::string fix)
    : Hdf5File(std::move(path)), fix_(std::move(fix)) {
  std::error_code error;
  file_bytes_ = fs::file_size(path_, error);
  if (error) throw InputError(path_, error.message(), fix_);
  const auto lock = enter_hdf5();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  H5Pset_file_locking(access, false, true);  // A published file never changes.
#endif
  id_ = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access);
  if (id_ < 0) throw InputError(path_, "is unreadable, damaged or not an HDF5 file", fix_);
}

void Hdf5Reader::require(bool sound, const std::string& name) const {
  if (!sound) throw InputError(path_, "'" + name + "' is missing or damaged", fix_);
}

bool Hdf5Reader::contains(const std::string& name) const {
  const auto lock = enter_hdf5();
  return H5Lexists(id_, name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::size_t> Hdf5Reader::shape(const std::string& name) const {
  const auto lock = enter_hdf5();
  const Handle array(H5Dopen2(id_, name.c_str(), H5P_DEFAULT));
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(Handle(H5Dget_space(array)), sizes.data(), nullptr);
  require(rank == 1 || rank == 2, name);
  // Nothing is compressed, so a larger array is a damaged one and must not be allocated.
  const double bytes = static_cast<double>(sizes[0]) *
                       static_cast<double>(rank == 2 ? sizes[1] : 1) *
                       static_cast<double>(H5Tget_size(Handle(H5Dget_type(array))));
  require(bytes <= static_cast<double>(file_bytes_), name);
  return {sizes.begin(), sizes.begin() + rank};
}

std::size_t Hdf5Reader::element_count(const std::string& name) const {
  const std::vector<std::size_t> sizes = shape(name);
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
}

void Hdf5Reader::read_array(const std::string& name, Hdf5Type type, void* values) const {
  const auto lock = enter_hdf5();
  const Handle array(H5Dopen2(id_, name.c_str(), H5P_DEFAULT));
  const Handle wanted = element_type(type);
  require(H5Tequal(Handle(H5Dget_type(array)), wanted) > 0, name);
  if (values == nullptr) return;
  require(
      has_every_chunk(array) && H5Dread(array, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0,
      name);
}

std::vector<std::string> Hdf5Reader::read_texts(const std::string& name) const {
  std::vector<std::string> texts(element_count(name));
  const auto lock = enter_hdf5();
  const Handle array(H5Dopen2(id_, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Dget_type(array));
  require(is_fixed_text(type), name);
  const std::size_t width = H5Tget_size(type);
  std::string table(texts.size() * width, '\0');
  require(has_every_chunk(array) &&
              H5Dread(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, table.data()) >= 0,
          name);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    texts[i] = unpadded(std::string_view(table).substr(i * width, width));
  }
  return texts;
}

std::string Hdf5Reader::text_attribute(const std::string& name) const {
  const auto lock = enter_hdf5();
  const Handle attribute(H5Aopen(id_, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  require(is_single(attribute) && is_fixed_text(type) && H5Tget_size(type) <= file_bytes_, name);
  std::string text(H5Tget_size(type), '\0');
  require(H5Aread(attribute, type, text.data()) >= 0, name);
  return unpadded(text);
}

std::int64_t Hdf5Reader::integer_attribute(const std::string& name) const {
  const auto lock = enter_hdf5();
  const Handle attribute(H5Aopen(id_, name.c_str(), H5P_DEFAULT));
  std::int64_t number = 0;
  require(is_single(attribute) && H5Aread(attribute, H5T_NATIVE_INT64, &number) >= 0, name);
  return number;
}

}  // namespace locusfit
