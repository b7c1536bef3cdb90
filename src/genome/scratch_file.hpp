#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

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
  /// Its first `held_bytes` stay in memory.
  static std::unique_ptr<ScratchFile> unnamed(const fs::path& folder = {},
                                              std::size_t held_bytes = 0);
  /// Holding this much spares a small input the file system, and costs a large one little.
  static constexpr std::size_t small_bytes = 32 << 20;

  /// Returns the offset at which the bytes now lie.
  std::uint64_t append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  /// Makes what was appended visible to other machines.
  void flush() const;

 private:
  /// The part of `bytes` bytes from `offset` on that is held in memory.
  [[nodiscard]] std::span<std::byte> held_part(std::uint64_t offset, std::size_t bytes) const;

  fs::path path_;
  int descriptor_;
  std::atomic<std::uint64_t> size_ = 0;
  std::span<std::byte> held_;  // Mapped, so that only what is used takes memory.
};

}  // namespace locusfit
