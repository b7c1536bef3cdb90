#include "engine/cuda/projection.hpp"

#include <climits>

namespace locusfit::cuda {

Projection::Projection(Context& context, Shape input, Taps taps, int width, bool in_place)
    : context_(context),
      channels_(input.channels),
      width_(width),
      depth_(taps.length * input.channels),
      margin_(taps.padding * input.channels) {
  const int padded = input.steps + 2 * taps.padding;
  // With one output step, as in a dense layer, a row is a sample.
  const int stride = padded - taps.length < taps.stride ? padded : taps.stride;
  advance_ = stride * channels_;
  overlap_ = (taps.length + stride - 1) / stride;
  sample_rows_ = (padded + stride - 1) / stride;
  const Stride needed = Stride{context.samples} * sample_rows_;
  phases_ = std::max(overlap_, static_cast<int>(std::min<Stride>(needed / 256, 32)));
  if (needed > INT_MAX / 2 || Stride{phases_} * std::max(advance_, width_) > INT_MAX) {
    kernels::cuda::fail_for_memory();
  }
  phase_rows_ = static_cast<int>((needed + phases_ - 1) / phases_);

  x_ = context.array((rows() + overlap_ - 1) * advance_);
  y_ = context.array(in_place ? 0 : rows() * width_);
  dy_ = context.array(in_place || context.training ? (rows() + overlap_ - 1) * width_ : 0);
  dx_ = context.for_training(rows() * advance_);
  flipped_ = context.for_training(overlap_ > 1 ? Stride{advance_} * overlap_ * width_ : 0);
  partials_ = make_partials(context, Stride{width_} * depth_);
  context.expect_sum(rows(), width_);
}

Array<float> Projection::make_partials(Context& context, std::size_t result_size) const {
  context.expect_sum(phases_, result_size);
  return context.for_training(phases_ > 1 ? phases_ * result_size : 0);
}

void Projection::multiply(Matrices rows, int depth, Matrices weight, int columns, float* to,
                          int row) const {
  context_.blas.multiply(phases_, phase_rows_, columns, depth, rows, weight, to,
                         Stride{phases_} * row, row);
}

void Projection::forward(const float* weight) const {
  multiply(dealt(x_.data(), advance_), depth_, {weight, depth_, 0, true}, width_, y().data, width_);
}

void Projection::correlate(Steps dy, int width, Steps x, int depth, float* partials,
                           float* result) const {
  const Stride size = Stride{width} * depth;
  context_.blas.multiply(phases_, width, depth, phase_rows_, dealt(dy.data, dy.row, true),
                         dealt(x.data, x.row), phases_ > 1 ? partials : result, depth, size);
  if (phases_ > 1) context_.sum_rows(partials, phases_, size, result);
}

void Projection::backward(const float* weight, float* d_weight, float* d_bias) const {
  context_.sum_rows(dy().data, rows(), width_, d_bias);
  correlate(dy(), width_, {x_.data(), 0, advance_}, depth_, partials_.data(), d_weight);
  const Matrices slopes = dealt(dy_.data(), width_);
  if (overlap_ == 1)
    return multiply(slopes, width_, {weight, depth_, 0}, depth_, dx_.data(), advance_);
  // The transposed convolution is a convolution too, over overlapping rows of dy.
  kernels::cuda::flip_weights(context_.stream, weight, width_, depth_, advance_, flipped_.data());
  const int depth = overlap_ * width_;
  multiply(slopes, depth, {flipped_.data(), depth, 0, true}, advance_, dx_.data(), advance_);
}

}  // namespace locusfit::cuda
