#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "core/error.hpp"

namespace locusfit::kernels::cuda {

[[noreturn]] inline void fail(const std::string& cause) {
  throw Error("the GPU failed: " + cause, "run `locusfit doctor` on this node");
}

[[noreturn]] inline void fail_for_memory() {
  throw Error("the GPU is out of memory", "lower train.batch, or run fewer trials on each GPU");
}

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or this thread's next launch would report it again.
  if (status == cudaErrorMemoryAllocation) fail_for_memory();
  fail(cudaGetErrorString(status));
}

}  // namespace locusfit::kernels::cuda
