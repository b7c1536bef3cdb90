#pragma once

#include "engine/fused/operator.hpp"

/// Matrix products at the network's precision.
namespace locusfit::fused {

/// `count` rows that start `stride` apart. In a convolution they overlap.
struct Rows {
  const float* data;
  Stride stride;
  int count;
};

/// A product whose `a` has contiguous rows. In bf16, `a` is rounded here, and `b` must hold pairs
/// of depths: see KernelSet::pair_rows.
void multiply(const Context& context, Worker& worker, kernels::Product product);

/// gradient [outputs, depth] += dy^T x, where the rows of x have `depth` floats.
void add_weight_gradient(const Context& context, Worker& worker, Rows dy, int outputs, Rows x,
                         int depth, float* gradient);

}  // namespace locusfit::fused
