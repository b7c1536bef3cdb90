#include <fmt/core.h>

#include "engine/cuda/projection.hpp"

namespace locusfit::cuda {
namespace {

namespace gpu = kernels::cuda;

gpu::Sweep sweep_of(const Context& context, const Stage& stage, Taps taps, int width) {
  return {context.samples, stage.raw.steps, taps.length, taps.stride, taps.padding, width};
}

/// The first convolution: look-ups for bases, and run edges for tracks.
class InputConv final : public Operator {
 public:
  InputConv(Context& context, const Stage& stage)
      : context_(context),
        stage_(stage),
        tracks_(stage.input.channels - (stage.weight.size > 0 ? 4 : 0)),
        rows_(Stride{context.samples} * stage.raw.steps),
        parts_(Stride{context.samples} * bases({}).parts()),
        track_raw_(context.array(rows_ * stage.track_width)),
        weight_sums_(
            context.array(Stride{tracks_} * (stage.track_taps.length + 1) * stage.track_width)),
        d_raw_(context.for_training(rows_ * stage.raw.channels)),
        d_raw_sums_(context.for_training((rows_ + context.samples) * stage.track_width)),
        partials_(context.for_training(parts_ * stage.weight.size)) {
    context.expect_sum(rows_, stage.bias.size);
    context.expect_sum(parts_, stage.weight.size);
  }

  [[nodiscard]] Steps d_raw() const override { return steps_of(d_raw_, stage_.raw); }

  void forward(const PackedBatch& batch, const float* parameters,
               gpu::Activation activation) const override {
    const Steps track_raw = steps_of(track_raw_, {stage_.raw.steps, stage_.track_width});
    if (tracks_ > 0) {
      gpu::convolve_runs(context_.stream, runs(batch), parameters + stage_.track_weight.offset,
                         weight_sums_.data(), track_raw);
    }
    activation.bias = parameters + stage_.bias.offset;
    gpu::look_up_and_activate(context_.stream, bases(batch), parameters + stage_.weight.offset,
                              track_raw, stage_.track_first, activation);
  }

  void backward(const PackedBatch& batch, const float*, float* gradient) const override {
    context_.sum_rows(d_raw_.data(), rows_, stage_.bias.size, gradient + stage_.bias.offset);
    if (stage_.weight.size > 0) {
      gpu::look_up_backward(context_.stream, bases(batch), d_raw(), partials_.data());
      context_.sum_rows(partials_.data(), parts_, stage_.weight.size,
                        gradient + stage_.weight.offset);
    }
    if (tracks_ > 0) {
      Steps d_tracks = d_raw();
      d_tracks.data += stage_.track_first;
      gpu::convolve_runs_backward(context_.stream, runs(batch), d_tracks, d_raw_sums_.data(),
                                  gradient + stage_.track_weight.offset);
    }
  }

 private:
  [[nodiscard]] gpu::BaseConv bases(const PackedBatch& batch) const {
    return {sweep_of(context_, stage_, stage_.taps, stage_.weight.size > 0 ? stage_.width : 0),
            batch.bases, stage_.input.steps};
  }
  [[nodiscard]] gpu::RunConv runs(const PackedBatch& batch) const {
    return {sweep_of(context_, stage_, stage_.track_taps, stage_.track_width),
            tracks_,
            batch.runs,
            batch.run_windows,
            batch.window_starts,
            batch.by_track,
            batch.track_starts};
  }

  const Context& context_;
  const Stage& stage_;
  int tracks_;
  Stride rows_;
  Stride parts_;
  Array<float> track_raw_, weight_sums_, d_raw_, d_raw_sums_, partials_;
};

class Embedding final : public Operator {
 public:
  Embedding(Context& context, const Stage& stage)
      : context_(context),
        stage_(stage),
        words_(Stride{context.samples} * stage.raw.steps, context.stream),
        d_raw_(context.for_training(words_.size() * stage.width)) {}

  [[nodiscard]] Steps d_raw() const override { return steps_of(d_raw_, stage_.raw); }

  void forward(const PackedBatch& batch, const float* parameters,
               gpu::Activation activation) const override {
    gpu::embed_and_activate(context_.stream, bases(batch), parameters + stage_.weight.offset,
                            words_.data(), activation);
  }

  void backward(const PackedBatch& batch, const float*, float* gradient) const override {
    gpu::embed_backward(context_.stream, bases(batch), words_.data(), d_raw_.data(),
                        gradient + stage_.weight.offset);
  }

 private:
  [[nodiscard]] gpu::BaseConv bases(const PackedBatch& batch) const {
    return {sweep_of(context_, stage_, stage_.taps, stage_.width), batch.bases, stage_.input.steps};
  }

  const Context& context_;
  const Stage& stage_;
  Array<std::int32_t> words_;
  Array<float> d_raw_;
};

class Mean final : public Operator {
 public:
  Mean(Context& context, const Stage& stage)
      : context_(context),
        stage_(stage),
        sweep_(sweep_of(context, stage, stage.taps, stage.width)),
        input_(context.array(Stride{context.samples} * stage.input.steps * stage.width)),
        d_input_(context.for_training(input_.size())),
        d_raw_(context.for_training(Stride{context.samples} * stage.raw.steps * stage.width)) {}

  [[nodiscard]] Steps input() const override { return steps_of(input_, stage_.input); }
  [[nodiscard]] Steps d_input() const override { return steps_of(d_input_, stage_.input); }
  [[nodiscard]] Steps d_raw() const override { return steps_of(d_raw_, stage_.raw); }

  void forward(const PackedBatch&, const float*, gpu::Activation activation) const override {
    gpu::average_and_activate(context_.stream, sweep_, input(), activation);
  }

  void backward(const PackedBatch&, const float*, float*) const override {
    gpu::average_backward(context_.stream, sweep_, stage_.input.steps, d_raw(), d_input());
  }

 private:
  const Context& context_;
  const Stage& stage_;
  gpu::Sweep sweep_;
  Array<float> input_, d_input_, d_raw_;
};

/// A convolution or a dense layer.
class Conv : public Operator {
 public:
  Conv(Context& context, const Stage& stage, int width, bool in_place)
      : context_(context),
        stage_(stage),
        projection_(context, stage.input, stage.taps, width, in_place) {}

  [[nodiscard]] Steps input() const final { return projection_.x(); }
  [[nodiscard]] Steps d_input() const final { return projection_.dx(); }
  [[nodiscard]] Steps d_raw() const override { return projection_.dy(); }

  void forward(const PackedBatch&, const float* parameters,
               gpu::Activation activation) const override {
    projection_.forward(parameters + stage_.weight.offset);
    activation.bias = parameters + stage_.bias.offset;
    gpu::activate(context_.stream, activation, projection_.y());
  }

  void backward(const PackedBatch&, const float* parameters, float* gradient) const override {
    projection_.backward(parameters + stage_.weight.offset, gradient + stage_.weight.offset,
                         gradient + stage_.bias.offset);
  }

 protected:
  const Context& context_;
  const Stage& stage_;
  Projection projection_;
};

/// A convolution of length one to the gates of both directions, and then the recurrence.
class BiLstm final : public Conv {
 public:
  BiLstm(Context& context, const Stage& stage)
      : Conv(context, stage, 8 * stage.width, /*in_place=*/true),
        raw_(context.array(Stride{context.samples} * stage.raw.steps * stage.raw.channels)),
        d_raw_(context.for_training(raw_.size())),
        cells_(context.for_training(projection_.rows() * 2 * stage.width)),
        previous_hidden_(context.for_training(cells_.size())),
        partials_(projection_.make_partials(context, stage.recurrent.size / 2)) {}

  [[nodiscard]] Steps d_raw() const override { return steps_of(d_raw_, stage_.raw); }

  void forward(const PackedBatch&, const float* parameters,
               gpu::Activation activation) const override {
    projection_.forward(parameters + stage_.weight.offset);
    gpu::recur(context_.stream, recurrence(parameters), raw_.data());
    gpu::activate(context_.stream, activation, steps_of(raw_, stage_.raw));
  }

  void backward(const PackedBatch& batch, const float* parameters, float* gradient) const override {
    const int units = stage_.width;
    gpu::recur_backward(context_.stream, recurrence(parameters), d_raw_.data());
    for (const int direction : {0, 1}) {
      projection_.correlate(
          {projection_.dy().data + direction * 4 * units, 0, 8 * units}, 4 * units,
          {previous_hidden_.data() + direction * units, 0, 2 * units}, units, partials_.data(),
          gradient + stage_.recurrent.offset + direction * stage_.recurrent.size / 2);
    }
    Conv::backward(batch, parameters, gradient);
  }

 private:
  [[nodiscard]] gpu::Recurrence recurrence(const float* parameters) const {
    return {.samples = context_.samples,
            .steps = stage_.input.steps,
            .units = stage_.width,
            .weight = parameters + stage_.recurrent.offset,
            .bias = parameters + stage_.bias.offset,
            .gates = projection_.y().data,
            .cells = cells_.data(),
            .previous_hidden = previous_hidden_.data(),
            .ends_only = stage_.operation == Operation::BiLstmEnds};
  }

  Array<float> raw_, d_raw_, cells_, previous_hidden_, partials_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(Context& context, const Stage& stage) {
  switch (stage.operation) {
    case Operation::InputConv:
      return std::make_unique<InputConv>(context, stage);
    case Operation::Embedding:
      return std::make_unique<Embedding>(context, stage);
    case Operation::Conv:
      return std::make_unique<Conv>(context, stage, stage.width, false);
    case Operation::Mean:
      return std::make_unique<Mean>(context, stage);
    case Operation::BiLstm:
    case Operation::BiLstmEnds:
      break;
  }
  if (stage.width > gpu::Recurrence::max_units) {
    throw Error(fmt::format("on a GPU the fused engine runs LSTMs of up to {} units",
                            gpu::Recurrence::max_units),
                "use the torch engine");
  }
  return std::make_unique<BiLstm>(context, stage);
}

}  // namespace locusfit::cuda
