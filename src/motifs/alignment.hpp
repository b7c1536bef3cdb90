#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "motifs/motif.hpp"

namespace locusfit {

/// Where a motif lies in an ungapped alignment.
struct Placement {
  int offset = 0;         // Of its first column.
  bool reversed = false;  // It is reverse-complemented, before the offset applies.

  bool operator==(const Placement&) const = default;
};

/// Columns centred and scaled so that a dot product is their Pearson correlation.
class Profile {
 public:
  explicit Profile(const Motif& motif);

  /// Scales what one column adds to a score.
  void weigh(std::size_t column, double weight);

  struct Fit {
    Placement placement;
    double score = 0;  // The sum of the aligned columns' correlations.
  };
  /// The best place for `other` against this motif, on either strand.
  [[nodiscard]] Fit fit(const Profile& other) const;

  /// From 0 for equal motifs to about 1 for unrelated ones: 1 less the best fit's score over the
  /// mean of their widths.
  [[nodiscard]] double distance(const Profile& other) const;

 private:
  std::vector<Column> forward_;
  std::vector<Column> reversed_;
};

struct MultipleAlignment {
  std::vector<Placement> placements;  // The least offset is 0.
  Motif mean;                         // Places that a motif does not reach count as equal shares.
};

/// Adds the motifs in their order, each against the mean of those before. Then takes out and
/// aligns again each in turn, until none moves.
MultipleAlignment align_motifs(std::span<const Motif> motifs);

}  // namespace locusfit
