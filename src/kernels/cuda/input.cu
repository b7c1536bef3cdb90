// The first layer, which never builds the dense one-hot or track matrix.

#include "kernels/cuda/activation.cuh"
#include "kernels/words.hpp"

namespace locusfit::kernels::cuda {
namespace {

__device__ int base_at(const BaseConv& conv, int n, int step, int tap) {
  const int position = step * conv.stride - conv.padding + tap;
  if (position < 0 || position >= conv.window) return unknown_base;
  return conv.bases[Stride{n} * conv.window + position];
}

struct LookedUp {
  BaseConv conv;
  const float* weight;
  Steps tracks;
  int track_first;

  __device__ float operator()(int n, int step, int channel) const {
    float sum = 0;
    if (tracks.data != nullptr && channel >= track_first) {
      sum = tracks(n, step, channel - track_first);
    }
    if (channel >= conv.width) return sum;
    for (int tap = 0; tap < conv.length; ++tap) {
      const int base = base_at(conv, n, step, tap);
      if (base < unknown_base) sum += weight[(4 * tap + base) * conv.width + channel];
    }
    return sum;
  }
};

/// sums(n, t, c) is the sum of values(n, u, c) over u < t, for t up to `steps`. A block takes 32
/// channels of one item, and each of its warps a stretch of the steps.
__global__ void running_sums_kernel(Steps values, int steps, int width, Steps sums) {
  constexpr int stretches = block_size / warp_size;
  __shared__ float of_stretch[stretches][warp_size];
  const auto groups = static_cast<int>(divide_up(width, warp_size));
  const int n = blockIdx.x / groups;
  const int slot = threadIdx.x % warp_size;
  const int channel = blockIdx.x % groups * warp_size + slot;
  const int stretch = threadIdx.x / warp_size;
  const int begin = steps * stretch / stretches;
  const int end = channel < width ? steps * (stretch + 1) / stretches : begin;
  float sum = 0;
  for (int step = begin; step < end; ++step) sum += values(n, step, channel);
  of_stretch[stretch][slot] = sum;
  __syncthreads();
  sum = 0;
  for (int earlier = 0; earlier < stretch; ++earlier) sum += of_stretch[earlier][slot];
  if (stretch == 0 && channel < width) sums(n, 0, channel) = 0;
  for (int step = begin; step < end; ++step) {
    sum += values(n, step, channel);
    sums(n, step + 1, channel) = sum;
  }
}

Steps running_sums(cudaStream_t stream, Steps values, int items, int steps, int width,
                   float* memory) {
  const Steps sums{memory, Stride{steps + 1} * width, width};
  launch(stream, items * divide_up(width, warp_size), block_size, running_sums_kernel, values,
         steps, width, sums);
  return sums;
}

}  // namespace

void look_up_and_activate(cudaStream_t stream, const BaseConv& conv, const float* weight,
                          Steps tracks, int track_first, const Activation& activation) {
  activate_from(stream, activation, LookedUp{conv, weight, tracks, track_first});
}

void look_up_backward(cudaStream_t stream, const BaseConv& conv, Steps d_raw, float* partials) {
  const int parts = conv.parts();
  const auto body = [=] __device__(int item, int tap, int channel) {
    const int n = item / parts;
    const int begin = item % parts * BaseConv::part_steps;
    const int end = std::min(begin + BaseConv::part_steps, conv.steps);
    float sums[4] = {};
    for (int step = begin; step < end; ++step) {
      const int base = base_at(conv, n, step, tap);
      const float slope = d_raw(n, step, channel);
#pragma unroll
      for (int letter = 0; letter < 4; ++letter) sums[letter] += base == letter ? slope : 0;
    }
    float* const row = partials + (Stride{item} * conv.length + tap) * 4 * conv.width;
#pragma unroll
    for (int letter = 0; letter < 4; ++letter) row[letter * conv.width + channel] = sums[letter];
  };
  for_each(stream, conv.samples * parts, conv.length, conv.width, body);
}

void embed_and_activate(cudaStream_t stream, const BaseConv& conv, const float* table,
                        std::int32_t* words, const Activation& activation) {
  for_each(stream, conv.samples, 1, conv.steps, [=] __device__(int n, int, int step) {
    words[Stride{n} * conv.steps + step] =
        word_at(conv.bases + Stride{n} * conv.window + step * conv.stride, conv.length);
  });
  activate_from(stream, activation, [=] __device__(int n, int step, int channel) {
    const int word = words[Stride{n} * conv.steps + step];
    return word < 0 ? 0.0F : table[Stride{word} * conv.width + channel];
  });
}

/// Each row of the table belongs to one team of threads, which goes through all words in order and
/// picks its own. So no two threads add to one value.
void embed_backward(cudaStream_t stream, const BaseConv& conv, const std::int32_t* words,
                    const float* d_raw, float* d_table) {
  const int rows = 1 << (2 * conv.length);
  const int teams = std::min(rows, 64);
  for_each(stream, 1, 1, rows * conv.width, [=] __device__(int, int, int i) { d_table[i] = 0; });
  for_each(stream, 1, teams, conv.width, [=] __device__(int, int team, int channel) {
    for (Stride at = 0; at < Stride{conv.samples} * conv.steps; ++at) {
      const int word = words[at];
      if (word < 0 || word % teams != team) continue;
      d_table[Stride{word} * conv.width + channel] += d_raw[at * conv.width + channel];
    }
  });
}

/// A run adds its value times the sum of the taps that lie on it: the difference between the
/// weights' running sums at its two edges.
void convolve_runs(cudaStream_t stream, const RunConv& conv, const float* weight, float* sums,
                   Steps raw) {
  constexpr int group_steps = 8;
  const Steps weights{const_cast<float*>(weight), Stride{conv.length} * conv.width, conv.width};
  const Steps before = running_sums(stream, weights, conv.tracks, conv.length, conv.width, sums);
  const auto body = [=] __device__(int n, int group, int channel) {
    const int first = group * group_steps;
    const int origin = first * conv.stride - conv.padding;
    const int reach = origin + (group_steps - 1) * conv.stride + conv.length;
    float results[group_steps] = {};
    for (int index = conv.window_starts[n]; index < conv.window_starts[n + 1]; ++index) {
      const Run run = conv.runs[index];
      if (run.end <= origin || run.start >= reach) continue;
#pragma unroll
      for (int j = 0; j < group_steps; ++j) {
        const auto up_to = [&](int edge) {
          const int taps = std::min(std::max(edge - origin - j * conv.stride, 0), conv.length);
          return before(run.channel, taps, channel);
        };
        results[j] += run.value * (up_to(run.end) - up_to(run.start));
      }
    }
#pragma unroll
    for (int j = 0; j < group_steps; ++j) {
      if (first + j < conv.steps) raw(n, first + j, channel) = results[j];
    }
  };
  for_each(stream, conv.samples, divide_up(conv.steps, group_steps), conv.width, body);
}

/// The mirror: a tap lies on a run for a range of steps, over which the gradient is summed.
void convolve_runs_backward(cudaStream_t stream, const RunConv& conv, Steps d_raw, float* sums,
                            float* d_weight) {
  const Steps before = running_sums(stream, d_raw, conv.samples, conv.steps, conv.width, sums);
  const auto body = [=] __device__(int track, int tap, int channel) {
    float sum = 0;
    for (int at = conv.track_starts[track]; at < conv.track_starts[track + 1]; ++at) {
      const int index = conv.by_track[at];
      const Run run = conv.runs[index];
      const auto up_to = [&](int edge) {
        const int steps = (std::max(edge + conv.padding - tap, 0) + conv.stride - 1) / conv.stride;
        return before(conv.run_windows[index], std::min(steps, conv.steps), channel);
      };
      sum += run.value * (up_to(run.end) - up_to(run.start));
    }
    d_weight[(Stride{track} * conv.length + tap) * conv.width + channel] = sum;
  };
  for_each(stream, conv.tracks, conv.length, conv.width, body);
}

}  // namespace locusfit::kernels::cuda
