#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/dropout.hpp"

namespace locusfit::kernels::cuda {

LOCUSFIT_HOST_DEVICE inline Stride route_index(const Pooling& p, int n, int pool, int channel) {
  return (Stride{n} * p.pooled_steps + pool) * p.channels + channel;
}

/// Activates the values `raw(sample, step, channel)`, which need never be in memory. A thread takes
/// a few neighbouring pools, so that a step which they share is worked out once. Of equal maxima
/// the first wins, as in LibTorch.
template <typename Raw>
void activate_from(cudaStream_t stream, const Activation& a, const Raw& raw) {
  constexpr int pools = 4;
  const Pooling p = a.pooling;
  const auto body = [=] __device__(int n, int group, int channel) {
    const int first = group * pools;
    const int count = std::min(int{pools}, p.pooled_steps - first);
    float best[pools] = {};
    int place[pools] = {};
    for (int step = 0; step < (count - 1) * p.stride + p.size; ++step) {
      const float value = raw(n, first * p.stride + step, channel);
#pragma unroll
      for (int j = 0; j < pools; ++j) {
        const int k = step - j * p.stride;
        if (k == 0 || (k > 0 && k < p.size && value > best[j])) {
          best[j] = value;
          place[j] = k;
        }
      }
    }
    const float bias = a.bias == nullptr ? 0 : a.bias[channel];
#pragma unroll
    for (int j = 0; j < pools; ++j) {
      if (j >= count) continue;
      float value = best[j] + bias;
      bool closed = p.relu && value <= 0;
      if (a.routes != nullptr) {
        if (p.dropout > 0) {
          const auto element = static_cast<std::uint32_t>((first + j) * p.channels + channel);
          closed |= is_dropped(stage_key(a.keys[n], a.stage), element, p.dropout);
          value *= 1 / (1 - p.dropout);
        }
        a.routes[route_index(p, n, first + j, channel)] = closed ? -1 : place[j];
      }
      a.output(n, first + j, channel) = closed ? 0 : value;
    }
  };
  for_each(stream, a.samples, divide_up(p.pooled_steps, pools), p.channels, body);
}

}  // namespace locusfit::kernels::cuda
