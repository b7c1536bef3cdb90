#pragma once

#include <optional>
#include <string>
#include <vector>

#include "infer/compute.hpp"
#include "infer/genome_windows.hpp"
#include "store/json.hpp"
#include "store/model_file.hpp"

namespace locusfit {

/// The most bases, over all windows, that one call explains. They take about 60 bytes each.
inline constexpr std::int64_t max_explained_bases = 100'000'000;

/// The windows to explain: one of `sequences`, `regions` and `data` is set.
struct ExplainedInput {
  fs::path sequences;
  fs::path regions;
  GenomeSources sources;  // Of the regions.
  std::optional<Dataset> data;
  std::string split = "test";
  int max_windows = 5'000;  // Of the data's positives.
};

struct Explanation {
  ExplainedInput input;
  fs::path output;
  std::string label;
  bool mutagenesis = false;  // Otherwise integrated gradients.
  int steps = 32;            // Of those.
  int span = 1'000;          // Bases that mutagenesis changes.
  int logos = 20;
  std::vector<std::string> profiled;  // Tracks that get base-by-base scores of their own.
  ComputeSettings compute;
};

/// Attributes each window's score to its bases and tracks, and writes the output folder. Returns
/// its summary.
Json explain(const Ensemble& model, const Explanation& request);

}  // namespace locusfit
