#include "engine/fused/operator.hpp"
#include "engine/fused/projection.hpp"

namespace locusfit::fused {
namespace {

/// With channels contiguous, a convolution's im2col matrix is its input read as overlapping rows.
/// With one output step, as in a dense layer, the rows are the samples instead.
class Conv final : public Operator {
 public:
  Conv(Context& context, const Stage& stage, const RowLayout& input)
      : Operator(RowLayout({stage.width}, context.kernels.lanes)),
        steps_(stage.raw.steps),
        stride_(Stride{stage.taps.stride} * input.width()),
        projection_(context, input, stage.taps.length, layout(), stage.weight.offset,
                    stage.bias.offset) {}

  [[nodiscard]] int samples_at_once() const override { return steps_ == 1 ? whole_group : 1; }

  void prepare(Part part) override { projection_.prepare(part); }

  void forward(Worker& worker, const Samples& samples, float* raw) override {
    projection_.forward(worker, rows(samples), raw);
  }

  void backward(Worker& worker, const Samples& samples, float* d_raw, float* d_input) override {
    projection_.backward(worker, rows(samples), d_raw, d_input);
  }

 private:
  [[nodiscard]] Rows rows(const Samples& samples) const {
    return steps_ == 1 ? Rows{samples.input, samples.stride, samples.count}
                       : Rows{samples.input, stride_, steps_};
  }

  int steps_;
  Stride stride_;
  Projection projection_;
};

}  // namespace

std::unique_ptr<Operator> make_conv(Context& context, const Stage& stage, const RowLayout& input) {
  if (suits_fourier_conv(stage)) return make_fourier_conv(context, stage, input);
  return std::make_unique<Conv>(context, stage, input);
}

}  // namespace locusfit::fused
