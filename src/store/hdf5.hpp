#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/files.hpp"
#include "core/sequence.hpp"

namespace locusfit {

/// The element types that an array can have. A Run is a compound of its four fields.
enum class Hdf5Type { UInt8, Int32, Int64, UInt64, Float, Double, Run };

template <typename T>
constexpr Hdf5Type hdf5_type_of() {
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    return Hdf5Type::UInt8;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return Hdf5Type::Int32;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return Hdf5Type::Int64;
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return Hdf5Type::UInt64;
  } else if constexpr (std::is_same_v<T, float>) {
    return Hdf5Type::Float;
  } else if constexpr (std::is_same_v<T, double>) {
    return Hdf5Type::Double;
  } else {
    static_assert(std::is_same_v<T, Run>);
    return Hdf5Type::Run;
  }
}

/// Owns an open HDF5 file. Every call into HDF5 holds one process-wide lock, so different files
/// may be used from different threads.
class Hdf5File {
 public:
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;

 protected:
  explicit Hdf5File(fs::path path) : path_(std::move(path)) {}
  ~Hdf5File();

  fs::path path_;
  std::int64_t id_ = -1;
  std::string image_;  // The bytes of a file being built, which HDF5 touches until it is closed.
};

/// Builds a file in memory. Equal content gives equal bytes.
class Hdf5Writer : Hdf5File {
 public:
  enum class Checksums { OfEachArray, KeptElsewhere };

  explicit Hdf5Writer(fs::path path, Checksums checksums = Checksums::OfEachArray);

  /// Writes a vector or a span as an array whose rows each have the shape `row`.
  template <typename Values>
  void write(const std::string& name, const Values& values, const std::vector<std::size_t>& row) {
    write_array(name, hdf5_type_of<typename Values::value_type>(), values.data(), values.size(),
                row);
  }
  /// One-dimensional, or as [size / columns, columns].
  template <typename Values>
  void write(const std::string& name, const Values& values, std::size_t columns = 0) {
    write(name, values, std::vector<std::size_t>(columns > 0 ? 1 : 0, columns));
  }
  void write_texts(const std::string& name, std::span<const std::string> texts);

  void set_attribute(const std::string& name, std::string_view text);
  void set_attribute(const std::string& name, std::int64_t number);

  /// Replaces the file on disk atomically. Nothing is written before this, the last call.
  void publish();

 private:
  void write_array(const std::string& name, Hdf5Type type, const void* values, std::size_t count,
                   const std::vector<std::size_t>& row);

  Checksums checksums_;
};

/// Reads a published file. A missing, mistyped or damaged item is an InputError.
class Hdf5Reader : Hdf5File {
 public:
  /// `fix` tells the user what to do if the file turns out to be damaged.
  explicit Hdf5Reader(fs::path path, std::string fix = "restore it from a copy");

  /// Whether there is an array of this name.
  [[nodiscard]] bool contains(const std::string& name) const;
  [[nodiscard]] std::vector<std::size_t> shape(const std::string& name) const;

  /// All elements, row by row.
  template <typename T>
  [[nodiscard]] std::vector<T> read(const std::string& name) const {
    std::vector<T> values(element_count(name));
    read_array(name, hdf5_type_of<T>(), values.data());
    return values;
  }
  [[nodiscard]] std::vector<std::string> read_texts(const std::string& name) const;

  [[nodiscard]] std::string text_attribute(const std::string& name) const;
  [[nodiscard]] std::int64_t integer_attribute(const std::string& name) const;

 private:
  [[nodiscard]] std::size_t element_count(const std::string& name) const;
  void read_array(const std::string& name, Hdf5Type type, void* values) const;
  void require(bool sound, const std::string& name) const;

  std::string fix_;
  std::size_t file_bytes_ = 0;
};

}  // namespace locusfit
