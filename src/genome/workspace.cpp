#include "genome/workspace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"

namespace locusfit {

ScratchFile::ScratchFile(fs::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) throw_write_error(path_);
}

ScratchFile::~ScratchFile() { close(descriptor_); }

std::unique_ptr<ScratchFile> ScratchFile::unnamed(const fs::path& folder) {
  std::string name = (folder.empty() ? fs::temp_directory_path() : folder) / ".locusfit-XXXXXX";
  const int reserved = mkstemp(name.data());
  if (reserved < 0) throw_write_error(fs::path(name).parent_path());
  close(reserved);
  auto file = std::make_unique<ScratchFile>(name);
  fs::remove(name);
  return file;
}

std::uint64_t ScratchFile::append(std::span<const std::byte> bytes) {
  const std::uint64_t offset = size_.fetch_add(bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count < 0) throw_write_error(path_);
    done += count;
  }
  return offset;
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (count <= 0) throw InputError(path_, "cannot be read back", "check its file system");
    done += count;
  }
}

void ScratchFile::flush() const {
  if (fsync(descriptor_) != 0) throw_write_error(path_);
}

std::vector<Workspace::Part> Workspace::unpack(
    const std::string& name, const std::function<std::string(ScratchFile&)>& fill) const {
  const auto open_part = [&](int owner) {
    if (ranks == 1) return ScratchFile::unnamed(folder);
    return std::make_unique<ScratchFile>(folder / fmt::format("{}-{}", name, owner));
  };
  std::vector<Part> parts(ranks);
  std::vector<std::string> descriptions = gather([&] {
    parts[rank].file = open_part(rank);
    std::string description = fill(*parts[rank].file);
    if (ranks > 1) parts[rank].file->flush();
    return description;
  });
  for (int owner = 0; owner < ranks; ++owner) {
    if (owner != rank) parts[owner].file = open_part(owner);
    parts[owner].description = std::move(descriptions[owner]);
  }
  return parts;
}

}  // namespace locusfit
