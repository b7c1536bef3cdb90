#pragma once

#include <algorithm>

#include "kernels/dropout.hpp"
#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// Max-pool, ReLU and dropout in one pass. Of equal maxima the first wins, as in LibTorch.
namespace locusfit::kernels::KERNEL_SET {

template <bool Training, int Vectors>
[[gnu::flatten]] inline void activate_tile(const Pooling p, const float* raw, float* output,
                                           std::int16_t* route, int column) {
  const Floats keep = splat(1 / (1 - p.dropout));
  for (int step = 0; step < p.pooled_steps; ++step) {
    const float* row = raw + Stride{step} * p.stride * p.width + column;
    Floats best[Vectors];
    Ints place[Vectors] = {};
    unrolled<Vectors>([&](int v) { best[v] = load(row + v * lanes); });
    for (int k = 1; k < p.size; ++k) {
      row += p.width;
      unrolled<Vectors>([&](int v) {
        const Floats value = load(row + v * lanes);
        const Ints here = (value > best[v]) & k;
        place[v] = here > place[v] ? here : place[v];
        best[v] = maximum(value, best[v]);
      });
    }
    unrolled<Vectors>([&](int v) {
      const Stride at = Stride{step} * p.width + column + v * lanes;
      Ints closed = p.relu ? best[v] <= 0 : Ints{};
      if constexpr (Training) {
        if (p.dropout > 0) {
          const auto first = static_cast<std::uint32_t>(step * p.channels);
          closed |=
              is_dropped(p.key, load<Words>(p.channel + column + v * lanes) + first, p.dropout);
          best[v] *= keep;
        }
        const auto places = __builtin_convertvector(place[v] | closed, Shorts);
        __builtin_memcpy(route + at, &places, sizeof places);
      }
      store(output + at, reinterpret_cast<Floats>(reinterpret_cast<Ints>(best[v]) & ~closed));
    });
  }
}

inline void activate(const Pooling& p, const float* raw, float* output, std::int16_t* route) {
  for_each_tile<4>(p.width, [&](auto vectors, int column) {
    if (route != nullptr) {
      activate_tile<true, vectors>(p, raw, output, route, column);
    } else {
      activate_tile<false, vectors>(p, raw, output, route, column);
    }
  });
}

/// Each raw step gathers from the pools that cover it, so it is written once.
[[gnu::flatten]] inline void activate_backward(const Pooling& pooling, const float* d_output,
                                               const std::int16_t* route, float* d_raw) {
  const Pooling p = pooling;
  const float keep = 1 / (1 - p.dropout);
  for_each_tile<8>(p.width, [&](auto vectors, int column) {
    for (int step = 0, first = 0; step < p.steps; ++step) {
      if (first * p.stride + p.size <= step) ++first;
      Floats sums[vectors] = {};
      for (int pool = first; pool < p.pooled_steps && pool * p.stride <= step; ++pool) {
        const Stride at = Stride{pool} * p.width + column;
        const int place = step - pool * p.stride;
        unrolled<vectors>([&](int v) {
          const Ints taken = widen(load<Shorts>(route + at + v * lanes)) == place;
          sums[v] += reinterpret_cast<Floats>(load<Ints>(d_output + at + v * lanes) & taken);
        });
      }
      unrolled<vectors>([&](int v) {
        store(d_raw + Stride{step} * p.width + column + v * lanes, sums[v] * keep);
      });
    }
  });
}

}  // namespace locusfit::kernels::KERNEL_SET
