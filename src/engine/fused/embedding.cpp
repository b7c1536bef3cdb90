#include <algorithm>

#include "engine/fused/operator.hpp"
#include "kernels/words.hpp"

namespace locusfit::fused {
namespace {

/// Copies one row of a table for each word. The table's rows are not padded: it can be large.
class Embedding final : public Operator {
 public:
  Embedding(Context& context, const Stage& stage)
      : Operator(RowLayout({stage.width}, context.kernels.lanes)),
        context_(context),
        stage_(stage),
        table_(context.weights.reserve(stage.weight.size)) {
    for (std::size_t at = 0; at < stage.weight.size; at += stage.width) {
      context.weights.place(stage.weight.offset + at, table_ + at, stage.width);
    }
  }

  [[nodiscard]] int samples_at_once() const override { return 1; }

  void prepare(Part /*part*/) override {}

  void forward(Worker& /*worker*/, const Samples& samples, float* raw) override {
    std::fill_n(raw, Stride{stage_.raw.steps} * layout().width(), 0.0F);
    for_each_word(samples, [&](std::size_t row, Stride step) {
      std::copy_n(context_.weights.at(row), stage_.width, raw + step);
    });
  }

  void backward(Worker& worker, const Samples& samples, float* d_raw, float* /*d_input*/) override {
    for_each_word(samples, [&](std::size_t row, Stride step) {
      float* const sum = worker.gradient.data() + row;
      std::transform(sum, sum + stage_.width, d_raw + step, sum, std::plus());
    });
  }

 private:
  /// Calls `visit(offset of its packed row, offset of its raw row)` for each known word.
  template <typename Visit>
  void for_each_word(const Samples& samples, const Visit& visit) const {
    const Base* const bases = &samples.batch.bases[samples.first * stage_.input.steps];
    for (Stride step = 0; step < stage_.raw.steps; ++step) {
      const int word = kernels::word_at(bases + step * stage_.taps.stride, stage_.taps.length);
      if (word >= 0) visit(table_ + Stride{word} * stage_.width, step * layout().width());
    }
  }

  const Context& context_;
  const Stage& stage_;
  std::size_t table_;
};

}  // namespace

std::unique_ptr<Operator> make_embedding(Context& context, const Stage& stage) {
  return std::make_unique<Embedding>(context, stage);
}

}  // namespace locusfit::fused
