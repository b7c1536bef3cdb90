#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "train/config.hpp"

namespace locusfit {

inline constexpr std::size_t max_trials = 20'000;

/// The [sweep] section of a config. `sweep_keys` describes the fields.
struct SweepRules {
  std::string rank_by = "auc";
  int sample = 0;
  int seed = 1;
  bool halving = false;
  int first_rung = 2;
  int reduction = 4;
  int growth = 3;
  int finalists = 5;
  int folds = 0;
  int retries = 3;
  double lease_seconds = 180;
};

std::vector<ConfigKey> sweep_keys(SweepRules& rules);

/// Config values by "section.key", each in the spelling of `config_values`.
using Values = std::map<std::string, std::string>;

Settings to_settings(const Values& values);

/// One point of a grid.
struct Trial {
  std::string id;       // A hash of the settings, so it is the same in every grid.
  std::string setting;  // The same without the seed: repeats share it.
  Values values;        // Without the keys that have no effect on its architecture.
  double cost = 0;      // Multiply-adds for one window.
  std::size_t parameters = 0;
  std::string obstacle;  // Why its model cannot be built for the data, if so.
};

struct Grid {
  SweepRules rules;
  Values machine;  // Keys that belong to the workers which were given this grid.
  std::vector<Trial> trials;
};

/// Every combination of the comma-separated values, or a sample of them, costed for windows of
/// `schema`, or else for those of the papers. Refuses a grid of which no trial can run.
Grid expand_grid(const Settings& settings, const std::optional<Schema>& schema);

/// The keys that do not have one value in all trials that set them, in the order of a config.
std::vector<std::string> axes_of(const std::vector<Trial>& trials);

}  // namespace locusfit
