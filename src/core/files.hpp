#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace locusfit {

namespace fs = std::filesystem;

/// A file or folder that appears under its name whole or not at all.
///
/// Create and fill `path()`, a hidden sibling of the target, then call `publish()`. Whatever is
/// still unpublished is removed on destruction.
class StagedPath {
 public:
  /// Creates the target's missing parent folders.
  explicit StagedPath(const fs::path& target);
  StagedPath(const StagedPath&) = delete;
  StagedPath& operator=(const StagedPath&) = delete;
  ~StagedPath();

  [[nodiscard]] const fs::path& path() const { return staged_; }

  /// Flushes to disk and renames. Replaces a file or an empty folder, never a folder with content.
  void publish();

  /// Whether `path` is one that a StagedPath made, as a killed process may leave behind.
  static bool is_staged(const fs::path& path);

 private:
  fs::path target_;
  fs::path staged_;
};

std::string read_file(const fs::path& path);

/// Replaces the file atomically.
void write_file(const fs::path& path, std::string_view content);

/// Whether nothing would be lost by using `path` as an output folder.
bool is_vacant(const fs::path& path);

/// Throws an InputError that gives `errno` as the cause of a failed write.
[[noreturn]] void throw_write_error(const fs::path& path);

}  // namespace locusfit
