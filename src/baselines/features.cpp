#include "baselines/features.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/kmers.hpp"
#include "store/shard_file.hpp"

namespace locusfit {

Features::Features(FeatureSpec spec, const TrainingSample& training)
    : spec_(spec), schema_(training.schema()) {
  if (spec.k == 0) return;
  if (spec.kind == FeatureKind::CommonKmers) choose_common_kmers(training);
  if (spec.kind == FeatureKind::MergedKmers) merge_strands();
}

std::span<const Base> Features::bases_of(const Shard& shard, std::size_t row) const {
  return shard.stored_bases(row).subspan(schema_.flank, schema_.window);
}

void Features::choose_common_kmers(const TrainingSample& training) {
  std::vector<std::uint32_t> counts(kmer_count(spec_.k));
  ThreadPool alone(1);
  training.for_each(alone, [&](const Shard& shard, std::size_t row, std::size_t) {
    for_each_kmer(bases_of(shard, row), spec_.k, [&](std::uint32_t kmer) { ++counts[kmer]; });
  });
  std::vector<std::pair<std::int64_t, std::uint32_t>> ranked;
  for (std::uint32_t kmer = 0; kmer < counts.size(); ++kmer) {
    if (counts[kmer] > 0) ranked.emplace_back(-std::int64_t{counts[kmer]}, kmer);
  }
  const std::size_t found = std::min(common_kmer_count, ranked.size());
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(found));
  column_of_kmer_.assign(counts.size(), -1);
  for (std::size_t i = 0; i < found; ++i) {
    column_of_kmer_[ranked[i].second] = static_cast<std::int16_t>(i);
  }
  kmer_columns_ = std::max<std::size_t>(found, 1);
}

void Features::merge_strands() {
  for (std::uint32_t kmer = 0; kmer < kmer_count(spec_.k); ++kmer) {
    const std::uint32_t mirror = other_strand(kmer, spec_.k);
    column_of_kmer_.push_back(mirror < kmer ? column_of_kmer_[mirror]
                                            : static_cast<std::int16_t>(kmer_columns_++));
  }
}

std::size_t Features::columns() const {
  if (spec_.kind == FeatureKind::Bases) return schema_.window;
  return kmer_columns_ + 2 * schema_.tracks.size();
}

void Features::fill(const Shard& shard, std::size_t row, std::span<float> values) const {
  if (spec_.kind == FeatureKind::Bases) {
    std::ranges::copy(bases_of(shard, row), values.begin());
    return;
  }
  if (spec_.k > 0) {
    for_each_kmer(bases_of(shard, row), spec_.k, [&](std::uint32_t kmer) {
      if (column_of_kmer_[kmer] >= 0) ++values[column_of_kmer_[kmer]];
    });
  }
  for (const Run& run : shard.tracks[row]) {
    const auto share = static_cast<float>(bases_in_window(schema_, run)) / schema_.window;
    if (share == 0) continue;
    const float value = std::clamp(run.value * schema_.tracks[run.channel].scale, -1e6F, 1e6F);
    const auto summary = values.subspan(kmer_columns_ + 2 * run.channel, 2);
    summary[0] = std::max(summary[0], value);
    summary[1] += share * value;
  }
  if (spec_.kind != FeatureKind::MergedKmers) return;
  for (float& count : values.first(kmer_columns_)) count = count > 0 ? std::log(1 + count) : 0;
}

}  // namespace locusfit
