#pragma once

#include "baselines/results.hpp"
#include "store/json.hpp"

namespace locusfit {

struct RankedModel {
  std::string name;
  std::vector<std::string> settings;  // For each label of each data set.
  double tuned_auc = 0;               // NaN for the network.
  std::vector<double> aucs;           // On each data set.
  Comparison comparison;              // Of the means over data sets and labels.
};

/// The first model is the reference: the network if there is one. The baselines follow in the order
/// of their tuned AUCs, so the scored split chooses nothing.
struct Leaderboard {
  Split split = Split::Test;
  std::size_t windows = 0;
  std::vector<RankedModel> models;
};

/// Several sets are the folds of one cross-validation. `networks` is empty, or has the scores of
/// one run for each set.
Leaderboard rank_baselines(std::span<const BaselineSet> sets, std::span<const Contender> networks,
                           ThreadPool& pool);

Json leaderboard_to_json(const Leaderboard& board);
std::string leaderboard_to_text(const Leaderboard& board);

/// Adds results.tsv and summary.json to the folder, and publishes it.
void save_leaderboard(ResultFolder& folder, const Leaderboard& board);

}  // namespace locusfit
