#include "engine/fused/buffer.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace locusfit::fused {

void* allocate_zeros(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= huge_page ? huge_page : 64;
  const std::size_t size = (bytes + alignment - 1) / alignment * alignment;
  void* const memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
  if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);  // Only a hint.
  return std::memset(memory, 0, bytes);
}

}  // namespace locusfit::fused
