#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "baselines/matrix.hpp"
#include "baselines/sample.hpp"

namespace locusfit {

inline constexpr int max_kmer_length = 12;
inline constexpr std::size_t common_kmer_count = 500;

enum class FeatureKind {
  CommonKmers,  // Counts of the training windows' commonest k-mers.
  MergedKmers,  // log(1 + count) of every k-mer, counted with its reverse complement.
  Bases         // The bases' codes, for a kernel on sequences. Tracks play no part.
};

struct FeatureSpec {
  FeatureKind kind = FeatureKind::CommonKmers;
  int k = 0;  // 0 for data without sequence.

  auto operator<=>(const FeatureSpec&) const = default;
};

/// Turns unshifted windows into rows: the k-mers, then each track's highest value and its mean.
class Features {
 public:
  Features(FeatureSpec spec, const TrainingSample& training);

  [[nodiscard]] std::size_t columns() const;

  /// `values` must be zero.
  void fill(const Shard& shard, std::size_t row, std::span<float> values) const;

 private:
  void choose_common_kmers(const TrainingSample& training);
  void merge_strands();
  [[nodiscard]] std::span<const Base> bases_of(const Shard& shard, std::size_t row) const;

  FeatureSpec spec_;
  const Schema& schema_;
  std::size_t kmer_columns_ = 0;
  std::vector<std::int16_t> column_of_kmer_;  // -1 if it has none.
};

}  // namespace locusfit
