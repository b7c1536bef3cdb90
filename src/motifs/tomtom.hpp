#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "motifs/motif.hpp"

namespace locusfit {

struct MotifMatch {
  std::size_t target = 0;
  double p_value = 1;
  double q_value = 1;
  int offset = 0;  // The target's column under the query's first; negative if that overhangs.
  int overlap = 0;
  bool reversed = false;  // The target is reverse-complemented, before the offset applies.
};

/// Compares motifs with a database as Tomtom does by default (Gupta et al. 2007), with Euclidean
/// column distances and the complete scores of Tanaka et al. 2011. Safe from any thread.
class Tomtom {
 public:
  /// Memory grows with the cube of a query's width: 140 MB at this one.
  static constexpr int max_query_width = 100;

  explicit Tomtom(std::span<const Motif> targets);

  /// The best alignment with each target, on either strand; the most significant first. The
  /// q-values are Benjamini and Hochberg's over the targets.
  [[nodiscard]] std::vector<MotifMatch> match(const Motif& query) const;

 private:
  std::vector<Column> columns_;            // Of each target, then of its reverse complement.
  std::vector<std::size_t> starts_ = {0};  // Of each of these, and the end of the last.
};

}  // namespace locusfit
