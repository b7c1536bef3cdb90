#pragma once

#include <string>
#include <vector>

#include "metrics/comparison.hpp"
#include "store/dataset.hpp"

namespace locusfit {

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
  std::vector<ScoredModel> models;
};

/// Refuses a folder that holds anything but earlier baselines.
void require_baseline_folder(const fs::path& folder);

/// Writes scores.h5, which holds all of the sets, and scores.tsv, which lists them by window.
void save_scores(const fs::path& folder, std::span<const BaselineSet> sets);

[[nodiscard]] bool holds_baselines(const fs::path& folder);
std::vector<BaselineSet> load_scores(const fs::path& folder);

}  // namespace locusfit
