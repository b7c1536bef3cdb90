#pragma once

#include <vector>

#include "comm/world.hpp"
#include "data/shard_set.hpp"
#include "infer/scorer.hpp"
#include "metrics/score_table.hpp"
#include "store/model_file.hpp"

namespace locusfit {

/// A split's scores against its labels: one sorted table for each label.
struct SplitScores {
  std::vector<ScoreTable> windows;  // Of pooled scores.
  std::vector<ScoreTable> bases;    // Empty unless there are scores and labels for bases.

  /// The finest that there is.
  [[nodiscard]] const std::vector<ScoreTable>& finest() const {
    return bases.empty() ? windows : bases;
  }
};

/// Scores every window once, unshifted, a shard at a time. Masked bases count for nothing.
/// Collective: each rank scores a share, and all get the whole result. Reports to the
/// thread's Watchdog as it goes.
SplitScores score_split(Scorer& scorer, const ShardSet& shards, const World& world);

/// The thresholds with the highest F1; 0 for a label with no positive.
Thresholds best_thresholds(const SplitScores& scores);

/// The mean cross-entropy, if the scores are logits.
double mean_loss(const std::vector<ScoreTable>& tables);

}  // namespace locusfit
