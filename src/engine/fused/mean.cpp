#include <algorithm>

#include "engine/fused/operator.hpp"

namespace locusfit::fused {
namespace {

/// Each channel's mean over stretches of the steps. The channels keep their columns.
class Mean final : public Operator {
 public:
  Mean(const Context& context, const Stage& stage, const RowLayout& input)
      : Operator(input), context_(context), taps_(stage.taps), steps_(stage.raw.steps) {}

  [[nodiscard]] int samples_at_once() const override { return 1; }

  void prepare(Part /*part*/) override {}

  void forward(Worker& /*worker*/, const Samples& samples, float* raw) override {
    const int width = layout().width();
    std::fill_n(raw, Stride{steps_} * width, 0.0F);
    for (Stride step = 0; step < steps_; ++step) {
      context_.kernels.add_column_sums(samples.input + step * taps_.stride * width, taps_.length,
                                       width, width, raw + step * width);
    }
    divide(raw);
  }

  void backward(Worker& /*worker*/, const Samples& /*samples*/, float* d_raw,
                float* d_input) override {
    const int width = layout().width();
    divide(d_raw);
    for (Stride step = 0; step < steps_; ++step) {
      for (Stride row = step * taps_.stride; row < step * taps_.stride + taps_.length; ++row) {
        context_.kernels.add_column_sums(d_raw + step * width, 1, width, 0, d_input + row * width);
      }
    }
  }

 private:
  void divide(float* raw) const {
    const float share = 1 / static_cast<float>(taps_.length);
    for (float& value : std::span(raw, Stride{steps_} * layout().width())) value *= share;
  }

  const Context& context_;
  Taps taps_;
  int steps_;
};

}  // namespace

std::unique_ptr<Operator> make_mean(Context& context, const Stage& stage, const RowLayout& input) {
  return std::make_unique<Mean>(context, stage, input);
}

}  // namespace locusfit::fused
