#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "kernels/cuda/check.hpp"

namespace locusfit::cuda {

using kernels::cuda::check;

/// The one owner of a CUDA handle.
template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>,
                              std::integral_constant<decltype(Release), Release>>;

/// Device memory that starts as zeros. Null if it is empty.
template <typename T>
class Array {
 public:
  Array() = default;
  Array(std::size_t count, cudaStream_t stream) : count_(count) {
    if (count == 0) return;
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes()));
    memory_.reset(memory);
    check(cudaMemsetAsync(memory, 0, bytes(), stream));
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return count_ * sizeof(T); }

 private:
  Owned<void*, &cudaFree> memory_;
  std::size_t count_ = 0;
};

}  // namespace locusfit::cuda
