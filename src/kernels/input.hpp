#pragma once

#include <algorithm>

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// The first layer, which never builds the dense one-hot or track matrix.
namespace locusfit::kernels::KERNEL_SET {

[[gnu::always_inline]] inline Stride table_row(const Lookup& p, int step, int table) {
  return Stride{table * Lookup::codes + p.code[step * p.stride + table * Lookup::taps]} * p.width;
}

[[gnu::flatten]] inline void look_up(const Lookup& p, const float* tables, const float* bias,
                                     const float* add, float* output) {
  for_each_tile<8>(p.width, [&](auto vectors, int column) {
    for (int step = 0; step < p.steps; ++step) {
      float* const row = output + step * p.row + column;
      Floats sums[vectors];
      unrolled<vectors>([&](int v) { sums[v] = load(bias + column + v * lanes); });
      if (add != nullptr) unrolled<vectors>([&](int v) { sums[v] += load(row + v * lanes); });
      for (int table = 0; table < p.tables; ++table) {
        const float* const from = tables + table_row(p, step, table) + column;
        unrolled<vectors>([&](int v) { sums[v] += load(from + v * lanes); });
      }
      unrolled<vectors>([&](int v) { store(row + v * lanes, sums[v]); });
    }
  });
}

[[gnu::flatten]] inline void look_up_backward(const Lookup& p, const float* d_output,
                                              float* d_tables) {
  for_each_tile<4>(p.width, [&](auto vectors, int column) {
    for (int step = 0; step < p.steps; ++step) {
      Floats gradient[vectors];
      unrolled<vectors>(
          [&](int v) { gradient[v] = load(d_output + step * p.row + column + v * lanes); });
      for (int table = 0; table < p.tables; ++table) {
        float* const to = d_tables + table_row(p, step, table) + column;
        unrolled<vectors>(
            [&](int v) { store(to + v * lanes, load(to + v * lanes) + gradient[v]); });
      }
    }
  });
}

inline void look_up_backward_pooled(const Lookup& p, const Pooling& pooling, const float* d_output,
                                    const std::int16_t* route, float* d_tables, float* d_bias) {
  const float keep = 1 / (1 - pooling.dropout);
  for (int pool = 0; pool < pooling.pooled_steps; ++pool, d_output += p.width, route += p.width) {
    for (int j = 0; j < p.width; ++j) {
      if (route[j] < 0) continue;
      const float gradient = d_output[j] * keep;
      d_bias[j] += gradient;
      for (int table = 0; table < p.tables; ++table) {
        d_tables[table_row(p, pool * pooling.stride + route[j], table) + j] += gradient;
      }
    }
  }
}

[[gnu::always_inline]] inline void add_scaled(float* to, const float* from, float scale,
                                              int width) {
  for (int j = 0; j < width; j += lanes) store(to + j, load(to + j) + scale * load(from + j));
}

/// A run is a step up at its start and a step down at its end. For every output step at which
/// such an edge changes the output, calls `body(output offset, table offset, edge height)`.
/// Changes before the first step count for it.
template <typename Body>
[[gnu::always_inline]] inline void for_each_change(const RunEdges& p, const Body& body) {
  const int table_rows = p.length + p.stride - 1;
  const auto visit = [&](int position, int track, float height) {
    // The edge lies under tap `position + padding - step * stride`, and row = tap + stride - 1.
    const int row_at_zero = position + p.padding + p.stride - 1;
    const int first_row = (row_at_zero % p.stride + p.stride) % p.stride;
    int step = (row_at_zero - first_row) / p.stride;
    for (int row = first_row; row < table_rows; row += p.stride, --step) {
      if (step >= p.steps) continue;
      body(std::max(step, 0) * p.row, (Stride{track} * table_rows + row) * p.width, height);
    }
  };
  for (const Run* run = p.runs; run != p.runs + p.count; ++run) {
    visit(run->start, run->channel, run->value);
    visit(run->end, run->channel, -run->value);
  }
}

inline void convolve_runs(const RunEdges& p, const float* tables, float* output) {
  if (p.count == 0) return;
  for_each_change(p, [&](Stride step, Stride row, float height) {
    add_scaled(output + step, tables + row, height, p.width);
  });
  for (int step = 1; step < p.steps; ++step) {
    add_scaled(output + step * p.row, output + (step - 1) * p.row, 1, p.width);
  }
}

inline void convolve_runs_backward(const RunEdges& p, float* d_output, float* d_tables) {
  if (p.count == 0) return;
  for (int step = p.steps - 1; step > 0; --step) {
    add_scaled(d_output + (step - 1) * p.row, d_output + step * p.row, 1, p.width);
  }
  for_each_change(p, [&](Stride step, Stride row, float height) {
    add_scaled(d_tables + row, d_output + step, height, p.width);
  });
}

}  // namespace locusfit::kernels::KERNEL_SET
