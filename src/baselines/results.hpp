#pragma once

#include <string>
#include <vector>

#include "metrics/comparison.hpp"
#include "store/dataset.hpp"
#include "store/result_folder.hpp"

namespace locusfit {

inline constexpr const char* baseline_format = "locusfit-baselines";
/// The version of a baseline folder's files that this program writes, and the newest that it reads.
inline constexpr int baseline_format_version = 1;

/// A model's scores for the windows of a split. Every vector has one entry for each label, but a
/// network has no settings or tuned AUCs.
struct ScoredModel {
  std::string name;
  Contender scores;
  std::vector<std::string> settings;
  std::vector<double> tuned_aucs;  // The chosen setting's mean over the folds.
};

/// The baselines on one data set.
struct BaselineSet {
  fs::path data_folder;
  std::string data_id;
  Split split = Split::Test;
  std::string tuning;  // All else that a model's scores depend on.
  std::vector<ScoredModel> models;
};

/// Writes scores.h5, which holds all of the sets, and scores.tsv, which lists them by window.
void save_scores(ResultFolder& folder, std::span<const BaselineSet> sets);

/// None if the folder has no scores.h5.
std::vector<BaselineSet> load_scores(const fs::path& folder);

}  // namespace locusfit
