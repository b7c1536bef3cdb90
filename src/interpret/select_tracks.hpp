#pragma once

#include <string>
#include <vector>

#include "infer/compute.hpp"
#include "store/dataset.hpp"
#include "store/json.hpp"

namespace locusfit {

struct TrackSelection {
  fs::path run;
  fs::path output;
  std::vector<int> counts;  // Of the sets to train on; without any, each is half the last.
  int max_windows = 500;    // Of each class of the training split, to rank on.
  std::string metric = "average_precision";
  double tolerance = 0.01;
  ComputeSettings compute;
};

/// "auc" and "average_precision" of windows, and the same with "base_" of bases.
std::vector<std::string> selection_metrics();

/// Ranks a run's tracks, trains its config on the leading ones, and so on with fewer each time.
/// Picks the smallest set that comes within the tolerance of all tracks on the validation split.
/// Goes on from wherever the output folder stands, and returns its summary. Collective.
Json select_fewest_tracks(const Dataset& data, const TrackSelection& selection, const World& world);

/// The curve and the choice of such a summary, for people.
std::string selection_to_text(const Json& summary);

}  // namespace locusfit
