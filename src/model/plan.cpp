#include "model/plan.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

void require(bool sound) {
  if (!sound) throw Error("the model's description is inconsistent", "train the model again");
}

[[noreturn]] void refuse_size(const char* what, std::size_t limit) {
  throw Error(fmt::format("the model has more than {} {}", limit, what),
              "use fewer kernels or units, or a shorter window");
}

/// Positions of a sliding window; 0 if it does not fit.
int slide(int steps, int length, int stride) {
  return steps < length ? 0 : (steps - length) / stride + 1;
}

/// Where the steps do not divide evenly, the stretches overlap a little and so leave none out.
void lower_mean(const Layer& layer, Stage& stage) {
  const int stretches = std::min(layer.width, stage.input.steps);
  const int stride = stage.input.steps / stretches;
  stage.operation = Operation::Mean;
  stage.width = stage.input.channels;
  stage.taps = {stage.input.steps - (stretches - 1) * stride, stride};
  stage.raw = {stretches, stage.width};
}

}  // namespace

Plan::Plan(ModelSpec spec) : spec_(std::move(spec)) {
  require(!spec_.layers.empty() && spec_.labels > 0);
  require(input().length > 0 && input().tracks >= 0 &&
          (input().has_sequence || input().tracks > 0));
  Shape shape{input().length, (input().has_sequence ? 4 : 0) + input().tracks};
  for (const Layer& layer : spec_.layers) {
    const Stage& stage = stages_.emplace_back(lower(layer, shape));
    shape = stage.output;
    if (shape.steps == 0) {
      throw Error(fmt::format("a window of {} bases is used up by layer {}", input().length,
                              stages_.size()),
                  "use fewer layers, shorter kernels or a longer window");
    }
    activations_ += stage.is_lstm() ? 12.0 * stage.width * stage.input.steps
                                    : 1.0 * stage.raw.steps * stage.raw.channels;
    if (activations_ > max_activations) refuse_size("activations a window", max_activations);
  }
  describe_outputs();
}

Block Plan::allocate(double size) {
  if (static_cast<double>(parameter_count_) + size > max_parameters) {
    refuse_size("parameters", max_parameters);
  }
  const Block block{parameter_count_, static_cast<std::size_t>(size)};
  parameter_count_ += block.size;
  return block;
}

void Plan::place_input_weights(const Layer& layer, Stage& stage) {
  const bool separate = layer.track_channels > 0 && input().tracks > 0;
  if (separate && !input().has_sequence) stage.width = 0;
  if (input().has_sequence) stage.weight = allocate(4.0 * layer.length * stage.width);
  if (separate) {
    stage.track_taps = {1, layer.stride, layer.padding - layer.length / 2};
    stage.track_first = stage.width;
    stage.track_width = layer.track_channels;
  } else if (input().tracks > 0) {
    stage.track_taps = stage.taps;
    stage.track_width = stage.width;
  }
  stage.track_weight = allocate(1.0 * input().tracks * stage.track_taps.length * stage.track_width);
  stage.raw.channels = std::max(stage.width, stage.track_first + stage.track_width);
  multiply_adds_ += static_cast<double>(stage.weight.size) / 4 * stage.raw.steps;
}

void Plan::lower_embedding(const Layer& layer, Stage& stage) {
  require(stages_.empty() && layer.length <= max_word && layer.padding == 0);
  require(input().tracks == 0);
  stage.operation = Operation::Embedding;
  stage.taps = {layer.length, layer.stride};
  stage.raw = {slide(stage.input.steps, layer.length, layer.stride), layer.width};
  stage.weight = allocate(std::pow(4.0, layer.length) * layer.width);
  multiply_adds_ += 1.0 * layer.width * stage.raw.steps;
}

void Plan::lower_lstm(const Layer& layer, Stage& stage) {
  const bool ends = layer.kind == LayerKind::BiLstmEnds;
  const Shape input = stage.input;
  stage.operation = ends ? Operation::BiLstmEnds : Operation::BiLstm;
  stage.weight = allocate(8.0 * layer.width * input.channels);
  stage.recurrent = allocate(8.0 * layer.width * layer.width);
  stage.bias = allocate(8.0 * layer.width);
  stage.raw = {ends ? 1 : input.steps, 2 * layer.width};
  multiply_adds_ += static_cast<double>(stage.weight.size + stage.recurrent.size) * input.steps;
}

void Plan::lower_conv(const Layer& layer, Stage& stage) {
  const Shape input = stage.input;
  stage.taps = layer.kind == LayerKind::Dense ? Taps{input.steps}
                                              : Taps{layer.length, layer.stride, layer.padding};
  const Taps& taps = stage.taps;
  stage.raw = {slide(input.steps + 2 * taps.padding, taps.length, taps.stride), layer.width};
  if (stages_.empty()) {
    stage.operation = Operation::InputConv;
    place_input_weights(layer, stage);
  } else {
    stage.weight = allocate(1.0 * layer.width * taps.length * input.channels);
    multiply_adds_ += static_cast<double>(stage.weight.size) * stage.raw.steps;
  }
  stage.bias = allocate(stage.raw.channels);
}

Stage Plan::lower(const Layer& layer, Shape input) {
  const Activation& activation = layer.activation;
  require(layer.width > 0 && layer.length > 0 && layer.stride > 0 && layer.padding >= 0);
  require(layer.padding < layer.length && std::cmp_less(layer.length, max_activations) &&
          layer.track_channels >= 0);
  require(activation.pool >= 0 && activation.pool <= max_pool && activation.pool_stride > 0);
  require(activation.dropout >= 0 && activation.dropout < 1);
  require(!stages_.empty() || layer.kind == LayerKind::Conv || layer.kind == LayerKind::Embedding);

  Stage stage{.width = layer.width, .activation = activation, .input = input};
  switch (layer.kind) {
    case LayerKind::Conv:
    case LayerKind::Dense:
      lower_conv(layer, stage);
      break;
    case LayerKind::Embedding:
      lower_embedding(layer, stage);
      break;
    case LayerKind::Mean:
      lower_mean(layer, stage);
      break;
    case LayerKind::BiLstm:
    case LayerKind::BiLstmEnds:
      lower_lstm(layer, stage);
      break;
  }
  if (activation.pool == 0) stage.activation.pool = std::max(stage.raw.steps, 1);
  if (stage.activation.pool > max_pool) {
    throw Error(fmt::format("a maximum spans more than {} steps", max_pool),
                "raise model.pool_stride");
  }
  stage.output = {slide(stage.raw.steps, stage.activation.pool, activation.pool_stride),
                  stage.raw.channels};
  return stage;
}

void Plan::describe_outputs() {
  for (const Stage& stage : stages_) {
    const double stride = 1.0 * total_stride_ * stage.taps.stride * stage.activation.pool_stride;
    total_stride_ = static_cast<int>(std::min<double>(stride, input().length));
  }
  const Shape last = stages_.back().output;
  const int per_step = spec_.resolution == Resolution::Nucleotide ? total_stride_ : 1;
  require(last.channels == per_step * spec_.labels * channels_per_label(spec_.link));
  require(!stages_.back().is_lstm() && (!per_window() || last.steps == 1));
  require(spec_.target_width > 0);
  outputs_ = last.steps * per_step;
  output_stride_ = per_window() ? input().length : total_stride_ / per_step;
}

Trunk Plan::trunk() const {
  Trunk trunk;
  for (const Stage& stage : stages_) {
    if (stage.is_lstm() || stage.operation == Operation::Mean) break;
    if (stage.taps.padding > 0 || stage.output.steps == 1) break;
    trunk = {trunk.stages + 1, trunk.stride * stage.taps.stride * stage.activation.pool_stride,
             stage.output.steps};
  }
  return trunk;
}

}  // namespace locusfit
