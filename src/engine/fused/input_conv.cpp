#include <algorithm>

#include "engine/fused/operator.hpp"

namespace locusfit::fused {
namespace {

using kernels::Lookup;

/// Rows of `width` floats that are each a sum of some packed weight rows.
class SummedRows {
 public:
  /// `terms(row, visit)` calls `visit(weight row)` for each weight row that table row `row` sums.
  template <typename Terms>
  SummedRows(Context& context, Block parameters, int channels, std::size_t rows, const Terms& terms)
      : context_(context),
        width_(round_up(channels, context.kernels.lanes)),
        gradients_(context.threads) {
    const std::size_t weight_rows = channels == 0 ? 0 : parameters.size / channels;
    const std::size_t packed = context.weights.reserve(weight_rows * width_);
    for (std::size_t row = 0; row < weight_rows; ++row) {
      context.weights.place(parameters.offset + row * channels, packed + row * width_, channels);
    }
    for (std::size_t row = 0; row < rows; ++row) {
      terms(row, [&](std::size_t weight_row) { terms_.push_back(packed + weight_row * width_); });
      first_term_.push_back(terms_.size());
    }
    values_.hold(size());
  }

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] const float* values() const { return values_.data(); }
  float* gradient(const Worker& worker) { return gradients_[worker.thread].hold(size()); }

  void prepare(Part part) {
    const Range share = part.of(rows());
    for (std::size_t row = share.begin; row < share.end; ++row) {
      float* const sum = values_.data() + row * width_;
      std::fill_n(sum, width_, 0.0F);
      for (const std::size_t term : terms_of(row)) add(context_.weights.at(term), sum);
    }
  }

  void finish_gradient(Worker& worker) {
    float* const table = gradient(worker);
    for (std::size_t row = 0; row < rows(); ++row) {
      float* const sum = table + row * width_;
      for (const std::size_t term : terms_of(row)) add(sum, worker.gradient.data() + term);
      std::fill_n(sum, width_, 0.0F);
    }
  }

 private:
  [[nodiscard]] std::size_t rows() const { return first_term_.size() - 1; }
  [[nodiscard]] std::size_t size() const { return rows() * width_; }
  [[nodiscard]] std::span<const std::size_t> terms_of(std::size_t row) const {
    return std::span(terms_).subspan(first_term_[row], first_term_[row + 1] - first_term_[row]);
  }
  void add(const float* from, float* to) const {
    context_.kernels.add_column_sums(from, 1, width_, 0, to);
  }

  const Context& context_;
  int width_;
  std::vector<std::size_t> terms_;  // Packed offsets.
  std::vector<std::size_t> first_term_ = {0};
  Buffer<float> values_;
  std::vector<Buffer<float>> gradients_;  // One for each thread.
};

int table_count(const Stage& stage) {
  return stage.weight.size == 0 ? 0 : (stage.taps.length + Lookup::taps - 1) / Lookup::taps;
}

/// See kernels::Lookup. An unknown base adds nothing.
SummedRows base_tables(Context& context, const Stage& stage) {
  const auto terms = [&](std::size_t row, const auto& visit) {
    std::size_t code = row % Lookup::codes;
    for (int digit = Lookup::taps - 1; digit >= 0; --digit, code /= 5) {
      const auto tap = static_cast<int>(row / Lookup::codes * Lookup::taps + digit);
      if (code % 5 != unknown_base && tap < stage.taps.length) visit(4 * tap + code % 5);
    }
  };
  return {context, stage.weight, stage.width, std::size_t{Lookup::codes} * table_count(stage),
          terms};
}

/// See kernels::RunEdges.
SummedRows track_tables(Context& context, const Stage& stage) {
  const Taps taps = stage.track_taps;
  const std::size_t rows = taps.length + taps.stride - 1;
  const auto terms = [&](std::size_t row, const auto& visit) {
    const auto last = static_cast<int>(row % rows);
    for (int tap = std::max(last - taps.stride + 1, 0); tap <= last && tap < taps.length; ++tap) {
      visit(row / rows * taps.length + tap);
    }
  };
  const std::size_t tracks = stage.input.channels - (stage.weight.size > 0 ? 4 : 0);
  return {context, stage.track_weight, stage.track_width, tracks * rows, terms};
}

/// The first convolution: table look-ups for bases, and run edges for tracks.
class InputConv final : public Operator {
 public:
  InputConv(Context& context, const Stage& stage)
      : Operator(RowLayout({stage.width, stage.raw.channels - stage.width}, context.kernels.lanes)),
        context_(context),
        stage_(stage),
        bases_(base_tables(context, stage)),
        tracks_(track_tables(context, stage)),
        track_column_(layout().width() - tracks_.width()),
        bias_(context.weights.reserve(layout().width())),
        codes_(context.threads) {
    layout().place(context.weights, stage.bias.offset, bias_);
  }

  [[nodiscard]] int samples_at_once() const override { return 1; }

  void prepare(Part part) override {
    bases_.prepare(part);
    tracks_.prepare(part);
  }

  void forward(Worker& worker, const Samples& samples, float* raw) override {
    const auto& kernels = context_.kernels;
    const float* const bias = context_.weights.at(bias_);
    const int width = layout().width();
    const kernels::RunEdges runs = edges(samples);
    const bool has_runs = runs.count > 0;
    if (has_runs) std::fill_n(raw, Stride{stage_.raw.steps} * width, 0.0F);
    kernels.convolve_runs(runs, tracks_.values(), raw + track_column_);
    kernels.look_up(lookup(worker, samples), bases_.values(), bias, has_runs ? raw : nullptr, raw);
    const int rest = bases_.width();  // Channels that only tracks feed get their bias alone.
    kernels.look_up({.steps = stage_.raw.steps, .width = width - rest, .row = width}, nullptr,
                    bias + rest, has_runs ? raw + rest : nullptr, raw + rest);
  }

  bool backward_pooled(Worker& worker, const Samples& samples, const kernels::Pooling& pooling,
                       const float* d_output, const std::int16_t* route) override {
    // One maximum costs about as much as one vector of steps.
    if (tracks_.width() > 0 || pooling.stride < context_.kernels.lanes) return false;
    context_.kernels.look_up_backward_pooled(lookup(worker, samples), pooling, d_output, route,
                                             bases_.gradient(worker),
                                             worker.gradient.data() + bias_);
    return true;
  }

  void backward(Worker& worker, const Samples& samples, float* d_raw, float*) override {
    const auto& kernels = context_.kernels;
    const int width = layout().width();
    kernels.add_column_sums(d_raw, stage_.raw.steps, width, width, worker.gradient.data() + bias_);
    kernels.look_up_backward(lookup(worker, samples), d_raw, bases_.gradient(worker));
    kernels.convolve_runs_backward(edges(samples), d_raw + track_column_, tracks_.gradient(worker));
  }

  void finish_gradient(Worker& worker) override {
    bases_.finish_gradient(worker);
    tracks_.finish_gradient(worker);
  }

 private:
  Lookup lookup(const Worker& worker, const Samples& samples) {
    const Taps taps = stage_.taps;
    const int length = stage_.input.steps;
    const int padded = length + 2 * taps.padding;
    std::vector<std::uint8_t>& code = codes_[worker.thread];
    if (stage_.weight.size > 0) {
      code.assign(padded + Lookup::taps - 1, unknown_base);
      std::copy_n(&samples.batch.bases[samples.first * length], length, &code[taps.padding]);
      for (int p = 0; p < padded; ++p) code[p] = code[p] * 25 + code[p + 1] * 5 + code[p + 2];
    }
    return {stage_.raw.steps,    taps.stride, bases_.width(),
            table_count(stage_), code.data(), layout().width()};
  }

  [[nodiscard]] kernels::RunEdges edges(const Samples& samples) const {
    const Taps taps = stage_.track_taps;
    const auto runs = samples.batch.tracks[samples.first];
    return {stage_.raw.steps, taps.length, taps.stride, taps.padding,
            tracks_.width(),  runs.data(), runs.size(), layout().width()};
  }

  const Context& context_;
  const Stage& stage_;
  SummedRows bases_;
  SummedRows tracks_;
  int track_column_;
  std::size_t bias_;
  std::vector<std::vector<std::uint8_t>> codes_;  // One for each thread.
};

}  // namespace

std::unique_ptr<Operator> make_input_conv(Context& context, const Stage& stage) {
  return std::make_unique<InputConv>(context, stage);
}

}  // namespace locusfit::fused
