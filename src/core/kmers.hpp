#pragma once

#include "core/sequence.hpp"

/// A k-mer of up to 15 bases is a number in base 4, with its first base as the highest digit.
namespace locusfit {

constexpr std::uint32_t kmer_count(int k) { return 1U << (2 * k); }

constexpr std::uint32_t other_strand(std::uint32_t kmer, int k) {
  std::uint32_t other = 0;
  for (int place = 0; place < k; ++place, kmer /= 4) other = 4 * other + complement(kmer % 4);
  return other;
}

/// Calls `visit(kmer)` for each k-mer that has no unknown base.
template <typename Visit>
void for_each_kmer(std::span<const Base> bases, int k, const Visit& visit) {
  const std::uint32_t mask = kmer_count(k) - 1;
  std::uint32_t kmer = 0;
  int known = 0;
  for (const Base base : bases) {
    kmer = (4 * kmer + base % 4) & mask;
    known = base == unknown_base ? 0 : known + 1;
    if (known >= k) visit(kmer);
  }
}

}  // namespace locusfit
