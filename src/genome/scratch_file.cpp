#include "genome/scratch_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/error.hpp"
#include "core/pages.hpp"

namespace locusfit {

ScratchFile::ScratchFile(fs::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) throw_write_error(path_);
}

ScratchFile::~ScratchFile() {
  close(descriptor_);
  if (!held_.empty()) munmap(held_.data(), held_.size());
}

std::unique_ptr<ScratchFile> ScratchFile::unnamed(const fs::path& folder, std::size_t held_bytes) {
  std::string name = (folder.empty() ? fs::temp_directory_path() : folder) / ".locusfit-XXXXXX";
  const int reserved = mkstemp(name.data());
  if (reserved < 0) throw_write_error(fs::path(name).parent_path());
  close(reserved);
  auto file = std::make_unique<ScratchFile>(name);
  fs::remove(name);
  if (held_bytes == 0) return file;
  void* held =
      mmap(nullptr, held_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (held != MAP_FAILED) file->held_ = {static_cast<std::byte*>(held), held_bytes};
  return file;
}

std::uint64_t ScratchFile::append(std::span<const std::byte> bytes) {
  const std::uint64_t offset = size_.fetch_add(bytes.size());
  const auto held = held_part(offset, bytes.size());
  prefault(held.data(), held.size());
  if (!held.empty()) std::memcpy(held.data(), bytes.data(), held.size());
  for (std::size_t done = held.size(); done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count < 0) throw_write_error(path_);
    done += count;
  }
  return offset;
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const auto held = held_part(offset, bytes.size());
  if (!held.empty()) std::memcpy(bytes.data(), held.data(), held.size());
  for (std::size_t done = held.size(); done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count <= 0) throw InputError(path_, "cannot be read back", "check its file system");
    done += count;
  }
}

void ScratchFile::flush() const {
  if (fsync(descriptor_) != 0) throw_write_error(path_);
}

std::span<std::byte> ScratchFile::held_part(std::uint64_t offset, std::size_t bytes) const {
  if (offset >= held_.size()) return {};
  return held_.subspan(offset, std::min<std::size_t>(bytes, held_.size() - offset));
}

}  // namespace locusfit
