#pragma once

#include <string>

#include "motifs/cluster.hpp"
#include "store/json.hpp"
#include "store/model_file.hpp"

namespace locusfit {

struct MotifSearch {
  fs::path output;
  fs::path database;  // Empty for no matching.
  std::string split = "test";
  std::string label;
  int max_windows = 5'000;  // Of each class.
  int min_sites = 5;
  double max_q = 0.05;
  ClusterSettings clustering;
  int threads = 1;
};

/// Turns the model's kernels into motifs, ranks, matches and clusters them, and writes the output
/// folder. Returns its summary.
Json find_motifs(const Ensemble& model, const Dataset& data, const MotifSearch& search);

/// The leading motifs of such a summary, for people.
std::string motifs_to_text(const Json& summary);

}  // namespace locusfit
