#include "data_prep/copies.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace locusfit {

CopyFinder::CopyFinder(std::vector<Fingerprint> fingerprints, std::vector<Split> splits)
    : fingerprints_(std::move(fingerprints)),
      splits_(std::move(splits)),
      by_hash_(fingerprints_.size()),
      hashes_(64 * fingerprints_.size()),
      shared_kmers_(4 * Fingerprint::sketch_capacity * fingerprints_.size()) {
  for (int window = 0; window < std::ssize(fingerprints_); ++window) {
    const std::uint64_t hash = fingerprints_[window].hash;
    const auto [first, end] = by_hash_.equal_range(hash);
    const auto on_my_side = [&](auto entry) { return splits_[entry.second] == splits_[window]; };
    if (hash == 0 || std::any_of(first, end, on_my_side)) continue;
    by_hash_.emplace(hash, window);
    hashes_.add(hash);
  }
  list_shared_kmers();
}

void CopyFinder::list_shared_kmers() {
  KeyFilter seen(16 * Fingerprint::sketch_capacity * fingerprints_.size());
  for (const Fingerprint& print : fingerprints_) {
    for (const std::uint32_t kmer : print.kmers()) {
      if (seen.may_hold(kmer)) shared_kmers_.add(kmer);
      seen.add(kmer);
    }
  }
  std::vector<Posting> all;
  for (int window = 0; window < std::ssize(fingerprints_); ++window) {
    for (const std::uint32_t kmer : fingerprints_[window].kmers()) {
      if (shared_kmers_.may_hold(kmer)) all.push_back({kmer, window});
    }
  }
  constexpr int most_of_a_split = 8;
  std::ranges::sort(all, {},
                    [](Posting one) { return std::uint64_t{one.kmer} << 32 | one.window; });
  for (auto first = all.begin(), end = first; first != all.end(); first = end) {
    end = std::find_if(first, all.end(), [&](Posting one) { return one.kmer != first->kmer; });
    if (end - first == 1) continue;
    std::array<int, all_splits.size()> taken{};
    std::copy_if(first, end, std::back_inserter(postings_), [&](Posting one) {
      return taken[static_cast<int>(splits_[one.window])]++ < most_of_a_split;
    });
  }
}

void CopyFinder::find(int window, std::span<const Base> reach, std::size_t length,
                      std::vector<Copy>& copies) const {
  const std::size_t before = copies.size();
  find_repeats(window, reach, length, copies);
  find_near_duplicates(window, copies);
  // Each other window once, as the closest kind of copy that it is.
  const auto mine = std::ranges::subrange(copies.begin() + before, copies.end());
  std::ranges::sort(mine);
  copies.erase(std::ranges::unique(mine, {}, &Copy::other).begin(), copies.end());
}

void CopyFinder::find_repeats(int window, std::span<const Base> reach, std::size_t length,
                              std::vector<Copy>& copies) const {
  const auto look_up = [&](std::uint64_t hash, CopyKind kind) {
    for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
      if (entry->second != window) copies.push_back({window, entry->second, kind});
    }
  };
  SlidingHash hash(reach.first(length));
  for (std::size_t start = 0;; ++start) {
    if (hashes_.may_hold(hash.forward())) look_up(hash.forward(), CopyKind::Repeat);
    if (hashes_.may_hold(hash.reverse())) look_up(hash.reverse(), CopyKind::ReverseComplement);
    if (start + length == reach.size()) return;
    hash.slide(reach[start], reach[start + length]);
  }
}

void CopyFinder::find_near_duplicates(int window, std::vector<Copy>& copies) const {
  const Fingerprint& print = fingerprints_[window];
  std::vector<int> others;
  for (const std::uint32_t kmer : print.kmers()) {
    if (!shared_kmers_.may_hold(kmer)) continue;
    for (const Posting& posting : std::ranges::equal_range(postings_, kmer, {}, &Posting::kmer)) {
      if (posting.window != window) others.push_back(posting.window);
    }
  }
  std::ranges::sort(others);
  for (std::size_t index = 0; index < others.size(); ++index) {
    const int other = others[index];
    if ((index == 0 || others[index - 1] != other) && print.resembles(fingerprints_[other])) {
      copies.push_back({window, other, CopyKind::NearDuplicate});
    }
  }
}

}  // namespace locusfit
