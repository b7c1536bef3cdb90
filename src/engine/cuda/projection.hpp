#pragma once

#include "engine/cuda/operator.hpp"

namespace locusfit::cuda {

/// y = x W^T and its gradients: the product behind convolutions, dense layers and LSTM gates.
///
/// The padded samples lie end to end, and the rows of x are overlapping stretches of them, so a
/// convolution needs no im2col copy. cuBLAS refuses rows that overlap, so they are dealt into
/// phases, every so-many-th row to each, and the phases are one batched product. For the weights'
/// gradient the phases also split a long sum among the multiprocessors. Rows that straddle two
/// samples give values that nobody reads, and their gradient stays zero.
class Projection {
 public:
  /// W is [width, taps.length, input channels]. With `in_place`, y and dy are the same memory.
  Projection(Context& context, Shape input, Taps taps, int width, bool in_place);

  [[nodiscard]] Steps x() const { return input_steps(x_); }
  [[nodiscard]] Steps dx() const { return input_steps(dx_); }
  [[nodiscard]] Steps y() const { return y_.size() > 0 ? output_steps(y_.data()) : dy(); }
  [[nodiscard]] Steps dy() const {
    return output_steps(dy_.data() + Stride{overlap_ - 1} * width_);
  }
  /// At least one for each step of each sample.
  [[nodiscard]] Stride rows() const { return Stride{phases_} * phase_rows_; }

  void forward(const float* weight) const;
  /// From `dy()`, overwrites `dx()` and both gradients.
  void backward(const float* weight, float* d_weight, float* d_bias) const;

  /// result [width, depth] = dy^T x over `rows()` rows. `partials` holds a result for each phase.
  void correlate(Steps dy, int width, Steps x, int depth, float* partials, float* result) const;
  [[nodiscard]] Array<float> make_partials(Context& context, std::size_t result_size) const;

 private:
  [[nodiscard]] Steps input_steps(const Array<float>& array) const {
    return {array.data() + margin_, Stride{sample_rows_} * advance_, channels_};
  }
  [[nodiscard]] Steps output_steps(float* data) const {
    return {data, Stride{sample_rows_} * width_, width_};
  }
  /// Rows that start `advance` floats apart, dealt into phases.
  [[nodiscard]] Matrices dealt(const float* data, Stride advance, bool transposed = false) const {
    return {data, phases_ * advance, advance, transposed};
  }
  void multiply(Matrices rows, int depth, Matrices weight, int columns, float* to, int row) const;

  const Context& context_;
  int channels_;
  int width_;
  int depth_;
  int margin_;       // Floats of padding before a sample.
  int advance_;      // Floats from one row of x to the next.
  int overlap_;      // The most rows that share a float.
  int sample_rows_;  // From one sample's first row to the next one's.
  int phases_;
  int phase_rows_;
  Array<float> x_, y_, dx_, dy_, flipped_, partials_;
};

}  // namespace locusfit::cuda
