#include "train/tile_head.hpp"

#include <algorithm>
#include <cmath>

#include "data/track_peaks.hpp"
#include "engine/logistic.hpp"

namespace locusfit {
namespace {

constexpr double most_tiles = 10'000;  // Of each class; a random draw stands for more.
constexpr double ridge = 10;
constexpr int iterations = 1000;
constexpr float bias_input = 5;  // Large, so that the ridge hardly holds the bias back.

struct Example {
  std::vector<TrackPeak> peaks;  // With the bias as a last track.
  std::vector<std::uint8_t> labels;
  double weight;
};

std::vector<Example> draw_examples(const Plan& plan, const ShardSet& training) {
  const Encoder encoder(plan, training.schema(), training.schema());
  const auto positives = static_cast<double>(training.info().positives());
  const double negatives = static_cast<double>(training.samples()) - positives;
  std::vector<Example> examples;
  for (std::size_t index = 0; index < training.shards(); ++index) {
    const auto shard = training.load(index);
    for (std::size_t row = 0; row < shard->size(); ++row) {
      const auto own = shard->labels_of(row);
      const double weight =
          std::max((shard->is_positive(row) ? positives : negatives) / most_tiles, 1.0);
      if (RandomKey(index).at(row).uniform() * weight >= 1) continue;
      examples.push_back({track_peaks(encoder, *shard, row), {own.begin(), own.end()}, weight});
      examples.back().peaks.push_back({plan.input().tracks, bias_input});
    }
  }
  return examples;
}

/// Nesterov's method, with a step that the loss's greatest possible curvature makes safe.
std::vector<double> fit(const std::vector<Example>& examples, std::size_t label, std::size_t size) {
  double curvature = ridge;
  for (const Example& example : examples) {
    for (const auto [track, height] : example.peaks)
      curvature += example.weight * height * height / 4;
  }
  const double momentum = 1 - 2 / (std::sqrt(curvature / ridge) + 1);
  std::vector<double> weights(size);
  std::vector<double> ahead(size);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    std::vector<double> gradient(size);
    for (const Example& example : examples) {
      double logit = 0;
      for (const auto [track, height] : example.peaks) logit += ahead[track] * height;
      const double error = double{probability(static_cast<float>(logit))} - example.labels[label];
      for (const auto [track, height] : example.peaks)
        gradient[track] += example.weight * error * height;
    }
    for (std::size_t i = 0; i < size; ++i) {
      const double next = ahead[i] - (gradient[i] + ridge * ahead[i]) / curvature;
      ahead[i] = next + momentum * (next - weights[i]);
      weights[i] = next;
    }
  }
  weights.back() *= bias_input;
  return weights;
}

}  // namespace

std::vector<float> fit_tile_head(const Plan& plan, const ShardSet& training) {
  if (plan.per_window() || plan.input().tracks == 0) return {};
  const std::vector<Example> examples = draw_examples(plan, training);
  std::vector<float> head;
  for (int label = 0; label < plan.spec().labels; ++label) {
    const std::vector<double> weights = fit(examples, label, plan.input().tracks + 1);
    head.insert(head.end(), weights.begin(), weights.end());
  }
  return head;
}

}  // namespace locusfit
