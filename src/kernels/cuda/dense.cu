// What surrounds the matrix products: activation, means, sums of rows, and the optimiser.

#define KERNEL_SET cuda

#include "kernels/adam.hpp"
#include "kernels/cuda/activation.cuh"

namespace locusfit::kernels::cuda {
namespace {

constexpr int row_lanes = block_size / warp_size;

int row_parts(Stride rows) { return static_cast<int>(std::min<Stride>(divide_up(rows, 256), 256)); }

/// Each block sums 32 columns over one part of the rows. `sums` is [parts, width].
__global__ void sum_rows_kernel(const float* matrix, Stride rows, int width, int parts,
                                float* sums) {
  __shared__ float of_lane[row_lanes][warp_size];
  const int part = blockIdx.x % parts;
  const int lane = threadIdx.x / warp_size;
  const int slot = threadIdx.x % warp_size;
  const int column = blockIdx.x / parts * warp_size + slot;
  float sum = 0;
  if (column < width) {
    for (Stride row = part * row_lanes + lane; row < rows; row += parts * row_lanes) {
      sum += matrix[row * width + column];
    }
  }
  of_lane[lane][slot] = sum;
  __syncthreads();
  if (lane > 0 || column >= width) return;
  for (int other = 1; other < row_lanes; ++other) sum += of_lane[other][slot];
  sums[Stride{part} * width + column] = sum;
}

}  // namespace

void activate(cudaStream_t stream, const Activation& activation, Steps raw) {
  activate_from(stream, activation, raw);
}

/// Each raw step gathers from the pools that cover it, so it is written once.
void activate_backward(cudaStream_t stream, const Activation& activation, Steps d_output,
                       Steps d_raw) {
  const Pooling p = activation.pooling;
  const std::int16_t* const routes = activation.routes;
  const float keep = 1 / (1 - p.dropout);
  for_each(stream, activation.samples, p.steps, p.channels, [=] __device__(int n, int step, int c) {
    float sum = 0;
    int pool = std::min(step / p.stride, p.pooled_steps - 1);
    for (int place = step - pool * p.stride; pool >= 0 && place < p.size;
         --pool, place += p.stride) {
      if (routes[route_index(p, n, pool, c)] == place) sum += d_output(n, pool, c);
    }
    d_raw(n, step, c) = sum * keep;
  });
}

void average_and_activate(cudaStream_t stream, const Sweep& sweep, Steps input,
                          const Activation& activation) {
  activate_from(stream, activation, [=] __device__(int n, int step, int channel) {
    float sum = 0;
    for (int tap = 0; tap < sweep.length; ++tap)
      sum += input(n, step * sweep.stride + tap, channel);
    return sum / static_cast<float>(sweep.length);
  });
}

void average_backward(cudaStream_t stream, const Sweep& sweep, int input_steps, Steps d_raw,
                      Steps d_input) {
  for_each(stream, sweep.samples, input_steps, sweep.width, [=] __device__(int n, int step, int c) {
    float sum = 0;
    for (int mean = std::min(step / sweep.stride, sweep.steps - 1);
         mean >= 0 && step - mean * sweep.stride < sweep.length; --mean) {
      sum += d_raw(n, mean, c);
    }
    d_input(n, step, c) = sum / static_cast<float>(sweep.length);
  });
}

std::size_t sum_rows_scratch(Stride rows, int width) {
  return row_parts(rows) > 1 ? Stride{row_parts(rows)} * width : 0;
}

void sum_rows(cudaStream_t stream, const float* matrix, Stride rows, int width, float* scratch,
              float* sums) {
  const int parts = row_parts(rows);
  launch(stream, divide_up(width, warp_size) * parts, block_size, sum_rows_kernel, matrix, rows,
         width, parts, parts > 1 ? scratch : sums);
  if (parts > 1) sum_rows(stream, scratch, parts, width, nullptr, sums);
}

void flip_weights(cudaStream_t stream, const float* weight, int width, int depth, int advance,
                  float* flipped) {
  const auto overlap = static_cast<int>(divide_up(depth, advance));
  for_each(stream, advance, overlap, width, [=] __device__(int input, int row, int output) {
    const int k = (overlap - 1 - row) * advance + input;
    flipped[(Stride{input} * overlap + row) * width + output] =
        k < depth ? weight[Stride{output} * depth + k] : 0;
  });
}

void adam(cudaStream_t stream, const AdamUpdate& update, double clip_norm, int count,
          const float* gradient, float* parameters, float* mean, float* variance, float* average,
          double* scratch) {
  double* const scale = scratch + total_scratch - 1;
  if (clip_norm > 0) {
    total(
        stream, count, scratch,
        [=] __device__(Stride i) { return 1.0 * gradient[i] * gradient[i]; },
        [=] __device__(double squares) { *scale = std::min(1.0, clip_norm / sqrt(squares)); });
  }
  for_each(stream, 1, 1, count, [=] __device__(int, int, int i) {
    AdamUpdate clipped = update;
    if (clip_norm > 0) clipped.gradient_scale = static_cast<float>(*scale);
    adam(clipped, 1, gradient + i, parameters + i, mean + i, variance + i,
         average == nullptr ? nullptr : average + i);
  });
}

}  // namespace locusfit::kernels::cuda
