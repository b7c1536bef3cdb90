#pragma once

#include <algorithm>
#include <climits>
#include <type_traits>

#include "kernels/cuda/check.hpp"
#include "kernels/cuda/kernels.hpp"

namespace locusfit::kernels::cuda {

inline constexpr unsigned all_lanes = 0xffffffff;
inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;

constexpr Stride divide_up(Stride count, Stride size) { return (count + size - 1) / size; }

template <typename... Arguments>
void launch(cudaStream_t stream, Stride blocks, int threads, void (*kernel)(Arguments...),
            std::type_identity_t<Arguments>... arguments) {
  if (blocks == 0) return;
  if (blocks > INT_MAX) fail_for_memory();
#ifdef __CUDACC__
  kernel<<<static_cast<unsigned>(blocks), threads, 0, stream>>>(arguments...);
#else  // The tests run the same kernels on the host.
  launch_on_host(stream, blocks, threads, [=] { kernel(arguments...); });
#endif
  check(cudaGetLastError());
}

template <typename Body>
__global__ void for_each_kernel(int blocks_per_item, int rows, int columns, Body body) {
  const int index = blockIdx.x % blocks_per_item * block_size + threadIdx.x;
  if (index < rows * columns) body(blockIdx.x / blocks_per_item, index / columns, index % columns);
}

/// Calls `body(item, row, column)`, each time on a thread of its own. A warp spans columns.
template <typename Body>
void for_each(cudaStream_t stream, int items, int rows, int columns, const Body& body) {
  const auto blocks = static_cast<int>(divide_up(Stride{rows} * columns, block_size));
  launch(stream, Stride{items} * blocks, block_size, for_each_kernel<Body>, blocks, rows, columns,
         body);
}

template <typename Term>
__global__ void partial_totals_kernel(Stride count, Term term, double* partials) {
  __shared__ double of_warp[block_size / warp_size];
  double sum = 0;
  for (Stride i = blockIdx.x * block_size + threadIdx.x; i < count; i += gridDim.x * block_size) {
    sum += term(i);
  }
  for (int gap = warp_size / 2; gap > 0; gap /= 2) sum += __shfl_xor_sync(all_lanes, sum, gap);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = sum;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int warp = 1; warp < block_size / warp_size; ++warp) sum += of_warp[warp];
  partials[blockIdx.x] = sum;
}

template <typename Finish>
__global__ void finish_total_kernel(int count, const double* partials, Finish finish) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += partials[i];
  finish(sum);
}

/// Calls `finish(the sum of term(i) for all i below count)`. Leaves the last of `scratch` alone.
template <typename Term, typename Finish>
void total(cudaStream_t stream, Stride count, double* scratch, const Term& term,
           const Finish& finish) {
  const auto blocks =
      static_cast<int>(std::min<Stride>(divide_up(count, block_size), total_scratch - 1));
  launch(stream, blocks, block_size, partial_totals_kernel<Term>, count, term, scratch);
  launch(stream, 1, 1, finish_total_kernel<Finish>, blocks, scratch, finish);
}

}  // namespace locusfit::kernels::cuda
