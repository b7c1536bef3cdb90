#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/thread_pool.hpp"
#include "motifs/alignment.hpp"

namespace locusfit {

struct ClusterSettings {
  double trim_bits = 0.4;     // Edge columns with less are dropped.
  int least_width = 5;        // Motifs that are narrower once trimmed are left out.
  std::size_t most = 10'000;  // Later motifs are left out too: each pair takes time and memory.
  double distance = 0.4;      // At which the tree is cut; see Profile::distance.
};

struct MotifCluster {
  std::vector<std::size_t> members;   // In the order in which they were given.
  std::vector<Placement> placements;  // Of the trimmed members, against the first column of `mean`.
  Motif mean;                         // Trimmed, and named cluster_N.
};

struct Clustering {
  std::vector<MotifCluster> clusters;  // In the order of their first members.
  std::string newick;
};

/// Trims the motifs, joins them into a tree, cuts that, and aligns each cluster, after STAMP
/// (Mahony and Benos 2007).
Clustering cluster_motifs(std::span<const Motif> motifs, const ClusterSettings& settings,
                          ThreadPool& pool);

}  // namespace locusfit
