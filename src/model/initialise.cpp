#include "model/initialise.hpp"

#include <algorithm>
#include <cmath>

namespace locusfit {
namespace {

/// Small entries leave a rare word without effect. He's scheme keeps the signal's size instead, and
/// a mean over n steps shrinks that by the root of n.
double embedding_bound(Initialisation scheme, const Plan& plan) {
  if (scheme != Initialisation::He) return 0.1;
  const auto next = plan.stages().begin() + 1;
  const bool averaged = next != plan.stages().end() && next->operation == Operation::Mean;
  return std::sqrt(averaged ? next->taps.length : 1);
}

double weight_bound(Initialisation scheme, const Stage& stage, double fan_in, double fan_out) {
  if (scheme == Initialisation::Torch) return 1 / std::sqrt(stage.is_lstm() ? stage.width : fan_in);
  if (scheme == Initialisation::He && stage.activation.relu) return std::sqrt(6 / fan_in);
  return std::sqrt(6 / (fan_in + fan_out));
}

/// Gives the units memories of 1 to `steps` steps, by their forget and input gates (the "chrono"
/// initialisation of Tallec and Ollivier). Otherwise last cell states know only a window's ends.
void spread_memories(const Stage& stage, RandomKey key, std::span<float> bias) {
  for (const int direction : {0, 1}) {
    for (int unit = 0; unit < stage.width; ++unit) {
      const double memory = 1 + key.at(direction).at(unit).uniform() * stage.input.steps;
      const std::size_t input_gate = 4 * direction * stage.width + unit;
      bias[input_gate + stage.width] = static_cast<float>(std::log(memory));
      bias[input_gate] = -bias[input_gate + stage.width];
    }
  }
}

void set_output_bias(const Plan& plan, std::span<const double> priors, std::span<float> bias) {
  const Link link = plan.spec().link;
  const std::size_t classes = channels_per_label(link);
  for (std::size_t first = 0; first < bias.size(); first += classes) {
    const double prior = std::clamp(priors[first / classes % priors.size()], 1e-6, 1 - 1e-6);
    const auto log_odds = static_cast<float>(std::log(prior / (1 - prior)));
    bias[first] = link == Link::SigmoidPair ? -log_odds : 0;
    bias[first + classes - 1] = log_odds;
  }
}

}  // namespace

std::vector<float> initial_parameters(const Plan& plan, Initialisation scheme, RandomKey key,
                                      std::span<const double> priors) {
  std::vector<float> parameters(plan.parameter_count());
  const auto draw = [&](Block block, double bound) {
    for (std::size_t i = block.offset; i < block.offset + block.size; ++i) {
      parameters[i] = static_cast<float>((2 * key.at(i).uniform() - 1) * bound);
    }
  };
  for (const Stage& stage : plan.stages()) {
    if (stage.operation == Operation::Embedding) {
      draw(stage.weight, embedding_bound(scheme, plan));
      continue;
    }
    // Bases keep their own fan-in: a thousand mostly empty tracks must not shrink their weights.
    const int inputs = stage.operation == Operation::InputConv ? 4 : stage.input.channels;
    const double fan_in = 1.0 * inputs * stage.taps.length;
    const double fan_out = stage.is_lstm()        ? 4.0 * stage.width
                           : stage.raw.steps == 1 ? stage.width
                                                  : 1.0 * stage.width * stage.taps.length;
    const double bound = weight_bound(scheme, stage, fan_in, fan_out);
    draw(stage.weight, bound);
    if (stage.is_lstm()) draw(stage.recurrent, weight_bound(scheme, stage, stage.width, fan_out));
    if (stage.track_weight.size > 0) {
      draw(stage.track_weight, 1 / std::sqrt(1.0 * plan.input().tracks * stage.track_taps.length));
    }
    if (scheme == Initialisation::Torch) {
      draw(stage.bias, bound);
    } else if (stage.track_weight.size > 0) {
      // Most bases have no track. With no bias they would sit on the ReLU's corner, where rounding
      // decides whether a gradient passes.
      std::fill_n(&parameters[stage.bias.offset], stage.bias.size, 0.01F);
    } else if (stage.is_lstm()) {
      for (const int forget_gate : {1, 5}) {
        std::fill_n(&parameters[stage.bias.offset + forget_gate * stage.width], stage.width, 1.0F);
      }
    }
    if (stage.operation == Operation::BiLstmEnds) {
      spread_memories(stage, key.at("memory"), std::span(parameters).subspan(stage.bias.offset));
    }
  }
  const Block bias = plan.stages().back().bias;
  set_output_bias(plan, priors, std::span(parameters).subspan(bias.offset, bias.size));
  return parameters;
}

}  // namespace locusfit
