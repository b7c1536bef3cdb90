#include "infer/ensemble_scorer.hpp"

#include <algorithm>

namespace locusfit {
namespace {

std::vector<float> mean_over(auto& members, const auto& scores_of) {
  std::vector<float> mean = scores_of(members[0]);
  if (members.size() == 1) return mean;
  for (std::size_t index = 1; index < members.size(); ++index) {
    std::ranges::transform(mean, scores_of(members[index]), mean.begin(), std::plus());
  }
  for (float& score : mean) score /= static_cast<float>(members.size());
  return mean;
}

}  // namespace

EnsembleScorer::EnsembleScorer(const Ensemble& ensemble, const Schema& data,
                               const EngineOptions& options)
    : Scorer(data, ensemble.schema.labels.size()) {
  for (const SavedModel& member : ensemble.members) {
    Engine& engine = engines_.emplace_back(Plan(member.spec), options, ModelState{member.weights});
    members_.emplace_back(engine, member, data);
  }
}

std::vector<float> EnsembleScorer::score(const Shard& shard, Range rows) {
  return mean_over(members_, [&](Scorer& member) { return member.score(shard, rows); });
}

std::vector<float> EnsembleScorer::pool(const Shard& shard, Range rows,
                                        std::span<const float> scores) const {
  return mean_over(members_,
                   [&](const Scorer& member) { return member.pool(shard, rows, scores); });
}

bool EnsembleScorer::score_shared(const WindowSource& source, int step, std::span<float> scores) {
  if (positions() > 1) return false;
  const auto slide = [&](Scorer& member) {
    return member.score_sliding(source, scores.size() / labels_, step, false);
  };
  std::ranges::copy(mean_over(members_, slide), scores.begin());
  return true;
}

}  // namespace locusfit
