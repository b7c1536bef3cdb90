#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "model/spec.hpp"

namespace locusfit {

/// One sample's activations: positions as rows, channels contiguous.
struct Shape {
  int steps = 0;
  int channels = 0;
};

/// A row-major array within the flat parameter buffer.
struct Block {
  std::size_t offset = 0;
  std::size_t size = 0;
};

enum class Operation { InputConv, Embedding, Conv, Mean, BiLstm, BiLstmEnds };

/// Output step t reads `length` steps from t * stride - padding.
struct Taps {
  int length = 1;
  int stride = 1;
  int padding = 0;
};

/// A layer with its shapes and parameters worked out. A dense layer becomes a convolution that is
/// as long as its input.
struct Stage {
  Operation operation = Operation::Conv;
  int width = 0;
  Taps taps;
  Activation activation;
  Shape input;
  Shape raw;  // Before the activation.
  Shape output;

  /// InputConv: [length, 4, width]. Conv: [width, length, input channels].
  /// Embedding: [words, width], where a word's first base is its highest digit in base 4. It has
  /// no bias, and a word with an unknown base gives zeros.
  /// LSTM: [2 directions, 4 gates (i, f, g, o), width, input channels].
  Block weight;
  Block recurrent;  // LSTM: [2, 4, width, width].
  Block bias;       // [raw channels], or for an LSTM [2, 4, width].

  /// InputConv: tracks feed raw channels [track_first, track_first + track_width).
  Block track_weight;  // [tracks, track_taps.length, track_width]
  Taps track_taps;
  int track_first = 0;
  int track_width = 0;

  [[nodiscard]] bool is_lstm() const { return recurrent.size > 0; }
};

/// The leading convolutions, which give the same values for a base in whichever window it lies.
/// Windows that start a multiple of `stride` bases apart can share them.
struct Trunk {
  std::size_t stages = 0;
  int stride = 1;
  int steps = 0;  // That one window gives.
};

/// A checked ModelSpec with shapes inferred, parameters laid out and work counted.
class Plan {
 public:
  static constexpr std::size_t max_parameters = 250'000'000;
  static constexpr std::size_t max_activations = 250'000'000;  // Of one sample, over all layers.
  static constexpr int max_pool = 32'767;
  static constexpr int max_word = 10;  // Bases of an embedding's word.

  /// Throws an Error if the layers do not fit the window or exceed the limits above.
  explicit Plan(ModelSpec spec);

  [[nodiscard]] const ModelSpec& spec() const { return spec_; }
  [[nodiscard]] const InputShape& input() const { return spec_.input; }
  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }
  [[nodiscard]] std::size_t parameter_count() const { return parameter_count_; }
  /// Of one sample's forward pass, with the first layer counted as look-ups.
  [[nodiscard]] double multiply_adds() const { return multiply_adds_; }
  /// Values that one sample's layers compute.
  [[nodiscard]] std::size_t activations() const { return static_cast<std::size_t>(activations_); }

  [[nodiscard]] bool per_window() const { return spec_.resolution == Resolution::Window; }
  /// A sample has `outputs() * spec().labels` logits. Output i is centred on base i * stride.
  [[nodiscard]] int outputs() const { return outputs_; }
  [[nodiscard]] int output_stride() const { return output_stride_; }
  [[nodiscard]] std::size_t logits_per_sample() const {
    return static_cast<std::size_t>(outputs_) * spec_.labels;
  }
  /// The output that scores a base of the window.
  [[nodiscard]] int output_of_base(int base) const {
    return std::min((base + output_stride_ / 2) / output_stride_, outputs_ - 1);
  }
  /// Bases between the last layer's steps.
  [[nodiscard]] int total_stride() const { return total_stride_; }
  [[nodiscard]] Trunk trunk() const;

 private:
  Block allocate(double size);
  void place_input_weights(const Layer& layer, Stage& stage);
  void lower_embedding(const Layer& layer, Stage& stage);
  void lower_lstm(const Layer& layer, Stage& stage);
  void lower_conv(const Layer& layer, Stage& stage);
  Stage lower(const Layer& layer, Shape input);
  void describe_outputs();

  ModelSpec spec_;
  std::vector<Stage> stages_;
  std::size_t parameter_count_ = 0;
  double multiply_adds_ = 0;
  double activations_ = 0;
  int outputs_ = 1;
  int output_stride_ = 1;
  int total_stride_ = 1;
};

}  // namespace locusfit
