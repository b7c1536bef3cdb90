#pragma once

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <memory>
#include <vector>

#include "engine/fused/packed_weights.hpp"
#include "engine/network.hpp"

namespace locusfit::fused {

using kernels::Stride;

/// Where a row's channels lie: in sections that each start on a whole vector, with zeros between.
class RowLayout {
 public:
  struct Section {
    int channel, column, count;
  };

  RowLayout(std::initializer_list<int> counts, int lanes) {
    for (const int count : counts) {
      if (count > 0) sections_.push_back({channels_, width_, count});
      channels_ += count;
      width_ += round_up(count, lanes);
    }
  }

  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] int width() const { return width_; }
  /// Columns up to the last channel.
  [[nodiscard]] int used_width() const { return sections_.back().column + sections_.back().count; }

  /// Maps one row of parameters to one packed row of this layout.
  void place(PackedWeights& weights, std::size_t parameter, std::size_t packed) const {
    for (const Section& s : sections_)
      weights.place(parameter + s.channel, packed + s.column, s.count);
  }

  /// Copies rows of channels into rows of this layout, whose padding it leaves alone.
  void widen(const float* from, Stride rows, float* to) const {
    for (; rows > 0; --rows, from += channels_, to += width_) {
      for (const Section& s : sections_) std::copy_n(from + s.channel, s.count, to + s.column);
    }
  }

  void narrow(const float* from, Stride rows, float* to) const {
    for (; rows > 0; --rows, from += width_, to += channels_) {
      for (const Section& s : sections_) std::copy_n(from + s.column, s.count, to + s.channel);
    }
  }

 private:
  std::vector<Section> sections_;
  int channels_ = 0;
  int width_ = 0;
};

/// What all operators of a network share.
struct Context {
  const kernels::KernelSet& kernels;
  Precision precision;
  int threads;
  PackedWeights weights;

  [[nodiscard]] bool is_bf16() const { return precision == Precision::Bf16; }
};

enum class Pass {
  Predict,  // Forward only.
  Probe,    // Also backward, but without dropout or gradients of weights.
  Train
};

/// One thread's private memory.
struct Worker {
  int thread = 0;
  Pass pass = Pass::Predict;
  Buffer<float> gradient;  // Laid out as the packed weights.
  Buffer<float> rounded;   // Operands in bf16.
  Buffer<float> planes;    // Of kernels::Tile.
  Buffer<kernels::Entry> entries;
  Buffer<int> counts;
  kernels::Upcoming upcoming;

  [[nodiscard]] bool goes_back() const { return pass != Pass::Predict; }
  [[nodiscard]] bool trains() const { return pass == Pass::Train; }
};

/// Consecutive samples of a batch, and their input to a stage.
struct Samples {
  const Batch& batch;
  std::size_t first;
  int count;
  const float* input;  // [count, padding + steps + padding, input width]; null for the first stage.
  Stride stride;       // From one sample to the next.
};

/// A stage's weights at work, up to its activation. `raw` is [samples, raw steps, layout width].
class Operator {
 public:
  explicit Operator(RowLayout layout) : layout_(std::move(layout)) {}
  virtual ~Operator() = default;

  [[nodiscard]] const RowLayout& layout() const { return layout_; }

  /// How many samples of a group to take at a time: enough to fill the rows of its products, and
  /// few enough to stay in L2 for their activation.
  [[nodiscard]] virtual int samples_at_once() const = 0;
  static constexpr int whole_group = std::numeric_limits<int>::max();

  /// Derives the tables that `forward` reads from newly packed weights.
  virtual void prepare(Part part) = 0;
  virtual void forward(Worker& worker, const Samples& samples, float* raw) = 0;
  /// Adds to the worker's gradient and to `d_input`, laid out as the input. May overwrite `d_raw`.
  virtual void backward(Worker& worker, const Samples& samples, float* d_raw, float* d_input) = 0;
  /// A first stage's shortcut for one sample, from the gradient behind its activation. Returns
  /// false if it has none, and `backward` follows.
  virtual bool backward_pooled(Worker& /*worker*/, const Samples& /*sample*/,
                               const kernels::Pooling& /*pooling*/, const float* /*d_output*/,
                               const std::int16_t* /*route*/) {
    return false;
  }
  /// Moves gradients of derived tables into the worker's gradient, once a step.
  virtual void finish_gradient(Worker& /*worker*/) {}

 private:
  RowLayout layout_;
};

std::unique_ptr<Operator> make_input_conv(Context& context, const Stage& stage);
std::unique_ptr<Operator> make_embedding(Context& context, const Stage& stage);
std::unique_ptr<Operator> make_mean(Context& context, const Stage& stage, const RowLayout& input);
std::unique_ptr<Operator> make_conv(Context& context, const Stage& stage, const RowLayout& input);
/// Whether `make_fourier_conv` is the faster for this convolution.
bool suits_fourier_conv(const Stage& stage);
std::unique_ptr<Operator> make_fourier_conv(Context& context, const Stage& stage,
                                            const RowLayout& input);
std::unique_ptr<Operator> make_bilstm(Context& context, const Stage& stage, const RowLayout& input);

}  // namespace locusfit::fused
