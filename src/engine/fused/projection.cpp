#include "engine/fused/projection.hpp"

#include <algorithm>
#include <array>

namespace locusfit::fused {
namespace {

/// Walking a list costs a load for every multiply-add, so above this share of non-zeros the dense
/// product is faster.
constexpr double sparse_density_limit = 0.45;

/// The backward pass takes this many floats of x at a time, which then stay in L1.
constexpr Stride block_floats = 4608;

}  // namespace

Projection::Projection(Context& context, const RowLayout& input, int taps, const RowLayout& output,
                       std::size_t weight, std::optional<std::size_t> bias)
    : context_(context),
      depth_(taps * input.width()),
      width_(output.width()),
      outputs_(output.sections().back().column + output.sections().back().count),
      weight_(context.weights.reserve(static_cast<std::size_t>(width_) * depth_)) {
  for (const auto& section : output.sections()) {
    const std::size_t first = static_cast<std::size_t>(section.column) * taps;
    for (std::size_t row = first; row < first + static_cast<std::size_t>(section.count) * taps;
         ++row) {
      input.place(context.weights, weight, weight_ + row * input.width());
      weight += input.channels();
    }
  }
  if (bias) {
    bias_ = context.weights.reserve(width_);
    output.place(context.weights, *bias, *bias_);
  }
  if (!is_narrow()) {
    panels_.hold(static_cast<std::size_t>(round_up(width_, context.kernels.panel)) * words());
  }
}

void Projection::prepare(Part part) {
  if (is_narrow()) return;
  constexpr int block = 64;  // Depths transposed at a time.
  const int panel = context_.kernels.panel;
  const int per_word = depth_ / words();
  std::array<float, block> rounded{};
  const Range blocks = part.of((depth_ + block - 1) / block);
  for (Stride first = block * blocks.begin; first < static_cast<Stride>(block * blocks.end);
       first += block) {
    const Stride count = std::min<Stride>(block, depth_ - first);
    for (Stride j = 0; j < outputs_; ++j) {
      const float* from = context_.weights.at(weight_ + j * depth_ + first);
      if (is_bf16()) {
        context_.kernels.round_to_bf16(from, count, rounded.data());
        from = rounded.data();
      }
      float* const to =
          panels_.data() + (j / panel * words() + first / per_word) * panel + j % panel;
      for (Stride k = 0, end = count / per_word; k < end; ++k) to[k * panel] = from[k];
    }
  }
}

void Projection::forward(Worker& worker, Rows x, float* y) const {
  const auto& kernels = context_.kernels;
  kernels::Product product{.rows = x.count,
                           .columns = width_,
                           .depth = depth_,
                           .a = x.data,
                           .a_row = x.stride,
                           .a_depth = 1,
                           .b = panels_.data(),
                           .b_depth = kernels.panel,
                           .b_panel = Stride{words()} * kernels.panel,
                           .add = bias_ ? context_.weights.at(*bias_) : y,
                           .add_row = bias_ ? 0 : width_,
                           .c = y,
                           .c_row = width_};
  if (is_narrow()) {
    if (bias_) std::fill_n(y, Stride{x.count} * width_, 0.0F);  // For the padding.
    product.columns = outputs_;
    product.b = context_.weights.at(weight_);
    product.b_panel = depth_;
    kernels.multiply_narrow(product);
  } else if (is_bf16()) {
    const std::size_t extent = (x.count - 1) * x.stride + depth_;
    kernels.round_to_bf16(x.data, extent, worker.rounded.hold(extent / 2));
    product.a = worker.rounded.data();
    product.a_row /= 2;
    product.depth /= 2;
    kernels.multiply_bf16(product);
  } else {
    kernels.multiply(product);
  }
}

void Projection::add_input_gradient(const float* dy, int rows, float* dx, Stride dx_stride) const {
  context_.kernels.multiply({.rows = rows,
                             .columns = depth_,
                             .depth = outputs_,
                             .a = dy,
                             .a_row = width_,
                             .a_depth = 1,
                             .b = context_.weights.at(weight_),
                             .b_depth = depth_,
                             .b_panel = context_.kernels.panel,
                             .add = dx,
                             .add_row = dx_stride,
                             .c = dx,
                             .c_row = dx_stride});
}

bool Projection::try_sparse_backward(Worker& worker, Rows x, const float* dy, float* dx) const {
  const auto& kernels = context_.kernels;
  const int column_capacity = x.count | 1;  // Odd, so that the lists' ends spread over the cache.
  kernels::Entry* const entries = worker.entries.hold(2 * Stride{column_capacity} * width_);
  int* const counts = worker.counts.hold(x.count + width_);
  const kernels::EntryLists by_row{entries, counts, width_};
  const kernels::EntryLists by_column{entries + Stride{x.count} * width_, counts + x.count,
                                      column_capacity};
  const auto limit = static_cast<int>(sparse_density_limit * x.count * outputs_);
  if (!kernels.list_nonzeros(dy, x.count, width_, limit, static_cast<int>(x.stride), depth_, by_row,
                             by_column)) {
    return false;
  }
  if (worker.trains()) {
    kernels.add_listed_rows(by_column, outputs_, x.data, depth_, worker.gradient.data() + weight_,
                            depth_);
  }
  if (dx != nullptr) {
    kernels.add_listed_rows(by_row, x.count, context_.weights.at(weight_), depth_, dx, x.stride);
  }
  return true;
}

void Projection::backward(Worker& worker, Rows x, const float* dy, float* dx) const {
  const auto& kernels = context_.kernels;
  float* const d_weight = worker.gradient.data() + weight_;
  const int most = static_cast<int>(std::clamp<Stride>(block_floats / x.stride, 48, 256));
  const int blocks = (x.count + most - 1) / most;
  const int block_rows = round_up((x.count + blocks - 1) / blocks, kernels.tile_rows);
  for (Stride row = 0; row < x.count; row += block_rows) {
    const Rows block{x.data + row * x.stride, x.stride,
                     static_cast<int>(std::min<Stride>(block_rows, x.count - row))};
    const float* const block_dy = dy + row * width_;
    float* const block_dx = dx == nullptr ? nullptr : dx + row * x.stride;
    if (bias_ && worker.trains()) {
      kernels.add_column_sums(block_dy, block.count, width_, width_,
                              worker.gradient.data() + *bias_);
    }
    if (try_sparse_backward(worker, block, block_dy, block_dx)) continue;
    if (dx != nullptr) add_input_gradient(block_dy, block.count, block_dx, x.stride);
    if (!worker.trains()) continue;
    kernels.multiply({.rows = outputs_,
                      .columns = depth_,
                      .depth = block.count,
                      .a = block_dy,
                      .a_row = 1,
                      .a_depth = width_,
                      .b = block.data,
                      .b_depth = x.stride,
                      .b_panel = kernels.panel,
                      .add = d_weight,
                      .add_row = depth_,
                      .c = d_weight,
                      .c_row = depth_});
  }
}

}  // namespace locusfit::fused
