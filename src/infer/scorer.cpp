#include "infer/scorer.hpp"

#include <algorithm>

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

}  // namespace locusfit
