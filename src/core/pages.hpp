#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace locusfit {

/// Advises that these bytes, which nothing has touched yet, are about to be filled. One fault for
/// every 4 KB otherwise takes longer than filling them. Kernels that lack the advice ignore it.
inline void prefault(void* first, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which older headers lack.
  if (bytes < 8 * page) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(first) % page;
  madvise(static_cast<char*>(first) + skipped, (bytes - skipped) / page * page, populate_write);
}

}  // namespace locusfit
