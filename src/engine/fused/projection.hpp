#pragma once

#include <optional>

#include "engine/fused/products.hpp"

namespace locusfit::fused {

/// y = x W^T + b and its gradients: the product behind convolutions, dense layers and LSTM gates.
/// A row of x is `taps` consecutive rows of the input layout; y and dy are contiguous.
class Projection {
 public:
  /// `weight` and `bias` are offsets of parameters [output channels, taps, input channels] and
  /// [output channels].
  Projection(Context& context, const RowLayout& input, int taps, const RowLayout& output,
             std::size_t weight, std::optional<std::size_t> bias);

  void prepare(Part part);

  void forward(Worker& worker, Rows x, float* y) const;
  /// With the rows of `add` in place of the bias.
  void forward(Worker& worker, Rows x, Rows add, float* y) const;

  /// Adds to the worker's gradient and, unless it is null, to dx, which is laid out as x.
  void backward(Worker& worker, Rows x, const float* dy, float* dx) const;

  /// dx = dy W, for a contiguous dx.
  void input_gradient(Worker& worker, Rows dy, float* dx) const;

  [[nodiscard]] int width() const { return width_; }

 private:
  /// With one or two outputs, vectors are better spent along the depth.
  [[nodiscard]] bool is_narrow() const { return outputs_ <= 2; }
  /// The depth in 32-bit words.
  [[nodiscard]] int words() const { return context_.is_bf16() ? depth_ / 2 : depth_; }

  [[nodiscard]] kernels::Product input_product(Rows dy, float* dx, Stride dx_stride) const;
  bool try_sparse_backward(Worker& worker, Rows x, const float* dy, float* dx) const;

  const Context& context_;
  int depth_;
  int used_depth_;  // Up to the last channel.
  int width_;
  int outputs_;         // Columns of y up to the last channel.
  std::size_t weight_;  // Packed [width, depth].
  std::optional<std::size_t> bias_;
  Buffer<float> panels_;  // W^T as [panels, words, panel].
  Buffer<float> paired_;  // In bf16, W as [width / 2, depth].
};

}  // namespace locusfit::fused
