#include "core/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>

#include <fmt/core.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr std::string_view staged_suffix = ".partial";

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_write_error(path);
  // Some network file systems cannot sync a folder and say so with EINVAL.
  const bool synced = fsync(descriptor) == 0 || errno == EINVAL;
  if (close(descriptor) != 0 || !synced) throw_write_error(path);
}

}  // namespace

StagedPath::StagedPath(const fs::path& target)
    : target_(fs::weakly_canonical(fs::absolute(target))) {
  if (!target_.has_filename()) target_ = target_.parent_path();
  if (fs::is_other(target)) {
    throw InputError(target, "is a device or a pipe", "name a regular file as the output");
  }
  std::error_code error;
  fs::create_directories(target_.parent_path(), error);
  if (error) errno = error.value();
  if (error || access(target_.parent_path().c_str(), W_OK) != 0) throw_write_error(target);
  std::random_device entropy;  // Process ids repeat across the nodes of a cluster.
  staged_ = target_.parent_path() / fmt::format(".{}.{:08x}{:08x}{}", target_.filename().string(),
                                                entropy(), entropy(), staged_suffix);
}

StagedPath::~StagedPath() {
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
}

void StagedPath::publish() {
  if (fs::is_directory(staged_)) {
    for (const auto& entry : fs::recursive_directory_iterator(staged_)) flush_to_disk(entry);
  }
  flush_to_disk(staged_);
  std::error_code error;
  fs::rename(staged_, target_, error);
  // NFS can report a failure for a rename that took place.
  if (error && (fs::exists(staged_) || !fs::exists(target_))) {
    errno = error.value();
    throw_write_error(target_);
  }
  flush_to_disk(target_.parent_path());
}

bool StagedPath::is_staged(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') && name.ends_with(staged_suffix);
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (file && fs::is_directory(path)) throw InputError(path, "is a folder", "name a file");
  if (!file) throw InputError(path, std::generic_category().message(errno), "check the path");
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void write_file(const fs::path& path, std::string_view content) {
  StagedPath staged(path);
  std::ofstream file(staged.path(), std::ios::binary);
  file.write(content.data(), static_cast<std::streamsize>(content.size()));
  file.close();
  if (!file) throw_write_error(path);
  staged.publish();
}

bool is_vacant(const fs::path& path) {
  if (!fs::exists(path)) return true;
  return fs::is_directory(path) &&
         std::all_of(fs::directory_iterator(path), {}, StagedPath::is_staged);
}

void throw_write_error(const fs::path& path) {
  throw InputError(path, "cannot write: " + std::generic_category().message(errno),
                   "check the path, its permissions and the free space");
}

}  // namespace locusfit
