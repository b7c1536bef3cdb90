#include "infer/scorer.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "data/track_peaks.hpp"

namespace locusfit {

std::vector<float> Scorer::pool(const Shard& shard, Range rows,
                                std::span<const float> scores) const {
  const int length = positions();
  std::vector<float> pooled(rows.size() * labels_, std::numeric_limits<float>::lowest());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto take = [&](int start, int end) {
      for (std::size_t at = i * length + start; at < i * length + std::clamp(end, 0, length);
           ++at) {
        for (std::size_t label = 0; label < labels_; ++label) {
          float& highest = pooled[i * labels_ + label];
          highest = std::max(highest, scores[at * labels_ + label]);
        }
      }
    };
    int start = 0;
    if (length > 1 && !shard.masked.runs.empty()) {
      for (const Run& masked : shard.masked[rows.begin + i]) {  // In ascending order.
        take(start, masked.start - flank_);
        start = std::max(start, masked.end - flank_);
      }
    }
    take(start, length);
  }
  return pooled;
}

std::vector<float> Scorer::score_sliding(const WindowSource& source, std::size_t count, int step,
                                         bool pooled) {
  const std::size_t per_window = (pooled ? 1 : positions()) * labels_;
  std::vector<float> scores(count * per_window);
  if (score_shared(source, step, scores)) return scores;
  for (std::size_t first = 0; first < count; first += batch_size()) {
    Shard shard;
    for (std::size_t i = first; i < std::min(first + batch_size(), count); ++i) {
      source(shard, static_cast<std::int64_t>(i) * step);
    }
    const Range rows{0, shard.size()};
    const std::vector<float> part = score(shard, rows);
    std::ranges::copy(pooled ? pool(shard, rows, part) : part, &scores[first * per_window]);
  }
  return scores;
}

ModelScorer::ModelScorer(Engine& engine, const SavedModel& model, const Schema& data)
    : Scorer(data, model.schema.labels.size()),
      engine_(engine),
      encoder_(engine.plan(), model.schema, data),
      strands_(model.both_strands ? 2 : 1),
      tile_head_(model.tile_head) {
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
  const std::size_t per_sample = engine_.plan().logits_per_sample();
  std::vector<float> scores(rows.size() * outputs_.size() * labels_);
  for (std::size_t row = 0, at = 0; row < rows.size(); ++row) {
    const float* const forward = &logits[row * strands_ * per_sample];
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      const float* const one = forward + outputs_[position] * labels_;
      const float* const other =
          strands_ == 1 ? one : forward + per_sample + outputs_.rbegin()[position] * labels_;
      for (std::size_t i = 0; i < labels_; ++i) scores[at++] = (one[i] + other[i]) / 2;
    }
  }
  return scores;
}

std::vector<float> ModelScorer::pool(const Shard& shard, Range rows,
                                     std::span<const float> scores) const {
  std::vector<float> pooled = Scorer::pool(shard, rows, scores);
  const std::size_t size = tile_head_.size() / labels_;
  for (std::size_t i = 0; size > 0 && i < rows.size(); ++i) {
    const std::vector<TrackPeak> peaks = track_peaks(encoder_, shard, rows.begin + i);
    for (std::size_t label = 0; label < labels_; ++label) {
      const auto weights = std::span(tile_head_).subspan(label * size, size);
      float logit = weights.back();
      for (const auto [track, height] : peaks) logit += weights[track] * height;
      pooled[i * labels_ + label] = (pooled[i * labels_ + label] + logit) / 2;
    }
  }
  return pooled;
}

/// Only windows that start in step with the trunk's stride can share it, so every `phases`-th
/// window belongs to one pass. On the other strand a pass runs from its last window to its first.
bool ModelScorer::score_shared(const WindowSource& source, int step, std::span<float> scores) {
  const Trunk trunk = engine_.plan().trunk();
  const std::size_t phases = trunk.stride / std::gcd(step, trunk.stride);
  const int hop = step / std::gcd(step, trunk.stride);
  if (positions() > 1 || 2 * hop > trunk.steps || scores.size() < 4 * phases * labels_)
    return false;
  for (std::size_t pass = 0; pass < phases * strands_; ++pass) {
    const std::size_t phase = pass % phases;
    const bool reversed = pass >= phases;
    const std::size_t count = (scores.size() / labels_ - phase + phases - 1) / phases;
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
      scores[window(at / labels_) * labels_ + at % labels_] +=
          logits[at] / static_cast<float>(strands_);
    }
  }
  return true;
}

}  // namespace locusfit
