#include "engine/fused/projection.hpp"

#include <algorithm>
#include <vector>

namespace locusfit::fused {
namespace {

/// Walking a list costs a load for every multiply-add, so above this share of non-zeros the dense
/// product is faster. In bf16 it is half of that.
constexpr double sparse_density_limit = 0.45;

/// The backward pass takes this many floats of x at a time, which then stay in L1.
constexpr Stride block_floats = 4608;

}  // namespace

Projection::Projection(Context& context, const RowLayout& input, int taps, const RowLayout& output,
                       std::size_t weight, std::optional<std::size_t> bias)
    : context_(context),
      depth_(taps * input.width()),
      used_depth_(depth_ - input.width() + input.used_width()),
      width_(output.width()),
      outputs_(output.used_width()),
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
  if (context.is_bf16()) paired_.hold(Stride{width_ / 2} * depth_);
}

void Projection::prepare(Part part) {
  if (context_.is_bf16()) {
    const Range pairs = part.of(divide_up(outputs_, 2));
    context_.kernels.pair_rows(context_.weights.at(weight_ + 2 * pairs.begin * depth_),
                               2 * static_cast<int>(pairs.size()), depth_, depth_,
                               paired_.data() + pairs.begin * depth_, depth_);
  }
  if (is_narrow()) return;
  constexpr int block = 128;  // Depths transposed at a time.
  const auto& kernels = context_.kernels;
  const Stride panel = kernels.panel;
  std::vector<float> exact(context_.is_bf16() ? block * panel : 0);
  const Range blocks = part.of(divide_up(depth_, block));
  for (Stride column = 0; column < width_; column += panel) {
    const auto columns = static_cast<int>(std::min(panel, width_ - column));
    for (std::size_t first = block * blocks.begin; first < block * blocks.end; first += block) {
      const int count = std::min(block, depth_ - static_cast<int>(first));
      float* const to = panels_.data() + column * words();
      kernels.transpose(context_.weights.at(weight_ + column * depth_ + first), columns, count,
                        depth_, exact.empty() ? to + first * panel : exact.data(), panel);
      if (exact.empty()) continue;
      kernels.pair_rows(exact.data(), count, columns, panel, to + first / 2 * panel, panel);
    }
  }
}

void Projection::forward(Worker& worker, Rows x, float* y) const {
  forward(worker, x, {bias_ ? context_.weights.at(*bias_) : nullptr, 0, x.count}, y);
}

void Projection::forward(Worker& worker, Rows x, Rows add, float* y) const {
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
                           .add = add.data,
                           .add_row = add.stride,
                           .c = y,
                           .c_row = width_};
  if (is_narrow()) {
    std::fill_n(y, Stride{x.count} * width_, 0.0F);  // For the padding.
    product.columns = outputs_;
    product.b = context_.weights.at(weight_);
    product.b_panel = depth_;
    kernels.multiply_narrow(product);
  } else {
    product.depth = used_depth_;
    multiply(context_, worker, product);
  }
}

kernels::Product Projection::input_product(Rows dy, float* dx, Stride dx_stride) const {
  return {.rows = dy.count,
          .columns = depth_,
          .depth = outputs_,
          .a = dy.data,
          .a_row = dy.stride,
          .a_depth = 1,
          .b = context_.is_bf16() ? paired_.data() : context_.weights.at(weight_),
          .b_depth = depth_,
          .b_panel = context_.kernels.panel,
          .c = dx,
          .c_row = dx_stride};
}

void Projection::input_gradient(Worker& worker, Rows dy, float* dx) const {
  multiply(context_, worker, input_product(dy, dx, depth_));
}

bool Projection::try_sparse_backward(Worker& worker, Rows x, const float* dy, float* dx) const {
  const auto& kernels = context_.kernels;
  const int column_capacity = x.count | 1;  // Odd, so that the lists' ends spread over the cache.
  kernels::Entry* const entries = worker.entries.hold(2 * Stride{column_capacity} * width_);
  int* const counts = worker.counts.hold(x.count + width_);
  const kernels::EntryLists by_row{entries, counts, width_};
  const kernels::EntryLists by_column{entries + Stride{x.count} * width_, counts + x.count,
                                      column_capacity};
  const auto limit =
      static_cast<int>(sparse_density_limit * x.count * outputs_ / (context_.is_bf16() ? 2 : 1));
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
  const int most = static_cast<int>(std::clamp<Stride>(block_floats / x.stride, 96, 256));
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
    const Rows dy_rows{block_dy, width_, block.count};
    if (dx != nullptr) {
      kernels::Product product = input_product(dy_rows, block_dx, x.stride);
      product.add = block_dx;
      product.add_row = x.stride;
      multiply(context_, worker, product);
    }
    if (!worker.trains()) continue;
    add_weight_gradient(context_, worker, dy_rows, outputs_, block, depth_, d_weight);
  }
}

}  // namespace locusfit::fused
