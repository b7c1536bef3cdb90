#include "core/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>
#include <vector>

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

void rename_or_throw(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  // NFS can report a failure for a rename that took place.
  if (!error || (!fs::exists(from) && fs::exists(to))) return;
  errno = error.value();
  throw_write_error(to);
}

/// Whether a folder must be filled where it is, as it cannot be replaced: it is the working
/// folder or a mount point, or its parent is not the user's.
bool is_pinned(const fs::path& folder) {
  struct stat own{};
  struct stat parent{};
  if (stat(folder.c_str(), &own) != 0 || !S_ISDIR(own.st_mode)) return false;
  std::error_code ignored;
  return stat(folder.parent_path().c_str(), &parent) != 0 || own.st_dev != parent.st_dev ||
         access(folder.parent_path().c_str(), W_OK) != 0 || fs::equivalent(folder, ".", ignored);
}

/// JSON files go last, since they say that the rest is there.
void move_content(const fs::path& from, const fs::path& to) {
  if (!is_vacant(to)) throw InputError(to, "already holds something", "name another output");
  std::vector<fs::path> entries(fs::directory_iterator(from), {});
  std::ranges::partition(entries, [](const fs::path& path) { return path.extension() != ".json"; });
  for (const fs::path& entry : entries) rename_or_throw(entry, to / entry.filename());
}

}  // namespace

StagedPath::StagedPath(const fs::path& target)
    : target_(fs::weakly_canonical(fs::absolute(target))) {
  if (!target_.has_filename()) target_ = target_.parent_path();
  if (fs::is_other(target)) {
    throw InputError(target, "is a device or a pipe", "name a regular file as the output");
  }
  const fs::path home = is_pinned(target_) ? target_ : target_.parent_path();
  std::error_code error;
  fs::create_directories(home, error);
  if (error) errno = error.value();
  if (error || access(home.c_str(), W_OK) != 0) throw_write_error(target);
  std::random_device entropy;  // Process ids repeat across the nodes of a cluster.
  // The name is cut so that the whole stays within the 255 bytes that file systems allow.
  staged_ = home / fmt::format(".{}.{:08x}{:08x}{}", target_.filename().string().substr(0, 200),
                               entropy(), entropy(), staged_suffix);
}

StagedPath::~StagedPath() {
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
}

void StagedPath::publish() {
  const fs::path home = staged_.parent_path();
  const bool is_folder = fs::is_directory(staged_);
  if (is_folder) {
    for (const auto& entry : fs::recursive_directory_iterator(staged_)) flush_to_disk(entry);
  }
  flush_to_disk(staged_);
  if (is_folder && home == target_) {
    move_content(staged_, target_);
  } else {
    rename_or_throw(staged_, target_);
  }
  // A name that is itself staged becomes durable when that is published.
  if (!is_staged(target_) && !is_staged(home)) flush_to_disk(home);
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
