#include "interpret/input_gradient.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/words.hpp"

namespace locusfit {

InputGradient::InputGradient(const AttributionTask& task, const SavedModel& member)
    : task_(task),
      member_(member),
      stage_(Plan(member.spec).stages().front()),
      tracks_(track_places(member.schema, task.model.schema)) {
  const auto weights = std::span(member.weights).subspan(stage_.weight.offset, stage_.weight.size);
  const std::size_t width = stage_.width;
  if (stage_.operation == Operation::Embedding) {
    std::vector<double> sums(width);
    for (std::size_t i = 0; i < weights.size(); ++i) sums[i % width] += weights[i];
    for (const double sum : sums) {
      mean_word_.push_back(static_cast<float>(std::ldexp(sum, -2 * stage_.taps.length)));
    }
    return;
  }
  kernels_.resize(weights.size() / 4);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    Four& tap = kernels_[i % width * stage_.taps.length + i / width / 4];
    tap[i / width % 4] += weights[i];
    for (float& weight : tap) weight -= weights[i] / 4;
  }
}

std::vector<float> InputGradient::baseline(Engine& engine, Batch batch) const {
  std::vector<float> values(static_cast<std::size_t>(stage_.raw.steps) * stage_.raw.channels);
  if (stage_.operation == Operation::Embedding) {
    for (std::size_t step = 0; std::cmp_less(step, stage_.raw.steps); ++step) {
      if (kernels::word_at(&batch.bases[step * stage_.taps.stride], stage_.taps.length) < 0)
        continue;
      std::ranges::copy(mean_word_, &values[step * stage_.width]);
    }
    return values;
  }
  batch.tracks = {.offsets = {0, 0}};
  for (Base letter = 0; letter < 4; ++letter) {
    std::ranges::replace_if(batch.bases, [](Base base) { return base != unknown_base; }, letter);
    const std::vector<float> pure = engine.first_layer(batch);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += pure[i] / 4;
  }
  return values;
}

void InputGradient::attribute(const Batch& batch, std::span<const float> gradient, bool reversed,
                              Attribution& result) const {
  const auto forward = [&](int place) { return reversed ? stage_.input.steps - 1 - place : place; };
  const std::vector<Four> shares = stage_.operation == Operation::Embedding
                                       ? through_words(batch.bases, gradient)
                                       : through_kernels(gradient);
  for (int place = 0; place < std::ssize(batch.bases); ++place) {
    for (Base base = 0; base < 4 && batch.bases[place] != unknown_base; ++base) {
      result.bases[forward(place)][reversed ? complement(base) : base] +=
          shares[place + stage_.taps.padding][base];
    }
  }
  for (const Run& run : batch.tracks.runs) {
    const int track = tracks_[reversed ? member_.schema.tracks[run.channel].mate : run.channel];
    double total = 0;
    for (int place = run.start; place < run.end; ++place) {
      const float share = run.value * track_slope(gradient, run.channel, place);
      total += share;
      task_.add_to_profiles(result, track, forward(place), share);
    }
    result.tracks[track] += static_cast<float>(total);
  }
}

/// For each base of the padded window.
std::vector<InputGradient::Four> InputGradient::through_kernels(
    std::span<const float> gradient) const {
  const Taps taps = stage_.taps;
  std::vector<Four> shares(stage_.input.steps + 2 * taps.padding);
  for (std::size_t step = 0; !kernels_.empty() && std::cmp_less(step, stage_.raw.steps); ++step) {
    for (std::size_t kernel = 0; std::cmp_less(kernel, stage_.width); ++kernel) {
      const float slope = gradient[step * stage_.raw.channels + kernel];
      if (slope == 0) continue;  // As most are, after a max-pool.
      for (int tap = 0; tap < taps.length; ++tap) {
        const Four weights = kernels_[kernel * taps.length + tap];
        Four& sum = shares[step * taps.stride + tap];
        for (int base = 0; base < 4; ++base) sum[base] += slope * weights[base];
      }
    }
  }
  return shares;
}

/// A word's bases share its part equally. Another base gets what it would in the word that it
/// makes.
std::vector<InputGradient::Four> InputGradient::through_words(
    std::span<const Base> bases, std::span<const float> gradient) const {
  const Taps taps = stage_.taps;
  std::vector<Four> shares(bases.size());
  for (std::size_t step = 0; std::cmp_less(step, stage_.raw.steps); ++step) {
    const int word = kernels::word_at(&bases[step * taps.stride], taps.length);
    if (word < 0) continue;
    const auto slopes = gradient.subspan(step * stage_.width, stage_.width);
    const auto part_of = [&](const float* row) {
      return std::inner_product(slopes.begin(), slopes.end(), row, 0.0F) /
             static_cast<float>(taps.length);
    };
    const float usual = part_of(mean_word_.data());
    for (int tap = 0; tap < taps.length; ++tap) {
      const int shift = 2 * (taps.length - 1 - tap);
      for (std::size_t base = 0; base < 4; ++base) {
        const std::size_t other = (word & ~(3 << shift)) | base << shift;
        shares[step * taps.stride + tap][base] +=
            part_of(&member_.weights[stage_.weight.offset + other * stage_.width]) - usual;
      }
    }
  }
  return shares;
}

float InputGradient::track_slope(std::span<const float> gradient, std::size_t channel,
                                 int place) const {
  const Taps taps = stage_.track_taps;
  const int padded = place + taps.padding;
  float slope = 0;
  for (int tap = padded % taps.stride; tap >= 0 && tap < taps.length && tap <= padded;
       tap += taps.stride) {
    const std::size_t step = (padded - tap) / taps.stride;
    if (std::cmp_greater_equal(step, stage_.raw.steps)) continue;
    const float* const weights =
        &member_.weights[stage_.track_weight.offset +
                         (channel * taps.length + tap) * stage_.track_width];
    slope = std::inner_product(weights, weights + stage_.track_width,
                               &gradient[step * stage_.raw.channels + stage_.track_first], slope);
  }
  return slope;
}

}  // namespace locusfit
