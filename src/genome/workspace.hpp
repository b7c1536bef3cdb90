#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace locusfit {

/// Holds what is too large for memory. Every call is safe from any thread.
class ScratchFile {
 public:
  /// Opens or creates the file.
  explicit ScratchFile(fs::path path);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// A file without a name, which vanishes with this process. An empty `folder` means TMPDIR.
  static std::unique_ptr<ScratchFile> unnamed(const fs::path& folder = {});

  /// Returns the offset at which the bytes now lie.
  std::uint64_t append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  /// Makes what was appended visible to other machines.
  void flush() const;

 private:
  fs::path path_;
  int descriptor_;
  std::atomic<std::uint64_t> size_ = 0;
};

/// Where genomes and tracks are unpacked, and the processes that share that work. The default is
/// this process alone, in TMPDIR.
struct Workspace {
  using Work = std::function<std::string()>;

  /// With several ranks: an empty folder that all can reach, which the caller removes.
  fs::path folder;
  int rank = 0;
  int ranks = 1;
  /// Does the work on every rank and returns all their results, in rank order.
  std::function<std::vector<std::string>(const Work&)> gather = [](const Work& work) {
    return std::vector{work()};
  };

  struct Part {
    std::unique_ptr<ScratchFile> file;
    std::string description;
  };
  /// Has every rank fill one file and describe it, then gives every rank all the files.
  [[nodiscard]] std::vector<Part> unpack(
      const std::string& name, const std::function<std::string(ScratchFile&)>& fill) const;
};

}  // namespace locusfit
