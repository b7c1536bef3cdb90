#pragma once

#include <string>
#include <vector>

#include "baselines/features.hpp"
#include "baselines/learner.hpp"

namespace locusfit {

/// A method on some features.
struct BaselineModel {
  std::string name;  // "forest-k6"
  Method method = Method::Ridge;
  FeatureSpec features;
  std::size_t most_windows = 0;  // That it learns from.
};

/// The user's choice of baselines.
struct BaselineConfig {
  std::vector<std::string> models;  // Empty for those that suit the data.
  std::vector<int> kmer_lengths = {6, 9, 12};
  int folds = 5;
  int most_windows = 50'000;
};

/// What `BaselineConfig::models` may name.
std::vector<std::string> baseline_names();

/// Throws a UsageError for an unknown name or k, and an Error for a model that
/// the data cannot feed.
std::vector<BaselineModel> choose_models(const BaselineConfig& config, const Schema& schema);

}  // namespace locusfit
