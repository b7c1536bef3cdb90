#include "infer/scorer.hpp"

#include <algorithm>
#include <numeric>

namespace locusfit {

ModelScorer::ModelScorer(Engine& engine, const Schema& model, const Schema& data, bool both_strands)
    : engine_(engine), encoder_(engine.plan(), model, data), strands_(both_strands ? 2 : 1) {
  const Plan& plan = engine.plan();
  outputs_.resize(plan.per_window() ? 1 : plan.input().length);
  for (int base = 0; base < positions(); ++base) outputs_[base] = plan.output_of_base(base);
}

std::size_t ModelScorer::batch_size() const {
  const Plan& plan = engine_.plan();
  const std::size_t values = plan.input().length + outputs_.size() * plan.spec().labels;
  return std::clamp<std::size_t>(4'000'000 / values, 1, 384);
}

std::vector<float> ModelScorer::score(const Shard& shard, Range rows) {
  Batch batch;
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    for (int strand = 0; strand < strands_; ++strand) {
      encoder_.add_input(batch, {.shard = shard, .row = row, .reversed = strand == 1});
    }
  }
  const std::vector<float> logits = engine_.predict(batch);
  const std::size_t labels = engine_.plan().spec().labels;
  const std::size_t per_sample = engine_.plan().logits_per_sample();
  std::vector<float> scores(rows.size() * outputs_.size() * labels);
  for (std::size_t row = 0, at = 0; row < rows.size(); ++row) {
    const float* const forward = &logits[row * strands_ * per_sample];
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      const float* const one = forward + outputs_[position] * labels;
      const float* const other =
          strands_ == 1 ? one : forward + per_sample + outputs_.rbegin()[position] * labels;
      for (std::size_t i = 0; i < labels; ++i) scores[at++] = (one[i] + other[i]) / 2;
    }
  }
  return scores;
}

/// Only windows that start in step with the trunk's stride can share it, so every `phases`-th
/// window belongs to one pass. On the other strand a pass runs from its last window to its first.
bool ModelScorer::try_sharing(const WindowSource& source, int step, std::span<float> scores) {
  const Trunk trunk = engine_.plan().trunk();
  const std::size_t labels = engine_.plan().spec().labels;
  const std::size_t phases = trunk.stride / std::gcd(step, trunk.stride);
  const int hop = step / std::gcd(step, trunk.stride);
  if (positions() > 1 || 2 * hop > trunk.steps || scores.size() < 4 * phases * labels) return false;
  for (std::size_t pass = 0; pass < phases * strands_; ++pass) {
    const std::size_t phase = pass % phases;
    const bool reversed = pass >= phases;
    const std::size_t count = (scores.size() / labels - phase + phases - 1) / phases;
    const auto window = [&](std::size_t i) {
      return phase + (reversed ? count - 1 - i : i) * phases;
    };
    Shard shard;
    Batch cover;
    for (std::size_t done = 0; done < (count - 1) * hop + trunk.steps; done += trunk.steps) {
      const auto along = static_cast<std::int64_t>(done) * (reversed ? -1 : 1) * trunk.stride;
      source(shard, static_cast<std::int64_t>(window(0)) * step + along);
      encoder_.add_input(cover, {.shard = shard, .row = cover.size, .reversed = reversed});
    }
    const std::vector<float> logits = engine_.predict_sliding(cover, hop, count);
    if (logits.empty()) return false;
    for (std::size_t at = 0; at < logits.size(); ++at) {
      scores[window(at / labels) * labels + at % labels] +=
          logits[at] / static_cast<float>(strands_);
    }
  }
  return true;
}

std::vector<float> ModelScorer::score_sliding(const WindowSource& source, std::size_t count,
                                              int step) {
  const std::size_t per_window = outputs_.size() * engine_.plan().spec().labels;
  std::vector<float> scores(count * per_window);
  if (try_sharing(source, step, scores)) return scores;
  for (std::size_t first = 0; first < count; first += batch_size()) {
    Shard shard;
    for (std::size_t i = first; i < std::min(first + batch_size(), count); ++i) {
      source(shard, static_cast<std::int64_t>(i) * step);
    }
    std::ranges::copy(score(shard, {0, shard.size()}), &scores[first * per_window]);
  }
  return scores;
}

}  // namespace locusfit
