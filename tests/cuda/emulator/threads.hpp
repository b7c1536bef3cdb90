#pragma once

// What nvcc gives a kernel. This is included ahead of each .cu file to compile it for the host.

#include <cuda_runtime_api.h>

#include <cmath>
#include <functional>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
#undef __shared__
#define __shared__ static  // One block runs at a time.
#undef __launch_bounds__
#define __launch_bounds__(...)

extern uint3 threadIdx, blockIdx, blockDim, gridDim;

void launch_on_host(cudaStream_t stream, long blocks, int threads,
                    const std::function<void()>& kernel);

void __syncthreads();

/// Waits for the whole warp, and returns the value that `lane` gave.
double exchange_in_warp(double value, unsigned lane);

template <typename T>
T __shfl_sync(unsigned, T value, int lane, int width) {
  return static_cast<T>(exchange_in_warp(value, threadIdx.x % 32 / width * width + lane));
}
template <typename T>
T __shfl_xor_sync(unsigned, T value, int mask) {
  return static_cast<T>(exchange_in_warp(value, threadIdx.x % 32 ^ mask));
}

#define __expf std::exp
inline float __fdividef(float a, float b) { return a / b; }
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
