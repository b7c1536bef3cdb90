#include "data_prep/copies.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/random.hpp"

namespace locusfit {
namespace {

constexpr int kmer_length = 21;

// A sequence's hash is the polynomial in `radix`, modulo 2^64, whose coefficients are its bases.
// An unknown base is 0.
constexpr std::uint64_t radix = 0x9e3779b97f4a7c15;
constexpr std::uint64_t inverse_radix = 0xf1de83e19937733d;
static_assert(radix * inverse_radix == 1);

constexpr std::uint64_t digit(Base base) { return unknown_base - base; }

}  // namespace

std::uint64_t sequence_hash(std::span<const Base> bases) {
  std::uint64_t hash = 0;
  for (const Base base : bases) hash = hash * radix + digit(base);
  return hash;
}

Fingerprint::Fingerprint(std::span<const Base> bases) : hash(sequence_hash(bases)) {
  constexpr std::uint64_t mask = (std::uint64_t{1} << 2 * kmer_length) - 1;
  std::array<std::uint64_t, sketch_capacity + 1> least{};
  least.fill(UINT64_MAX);
  std::uint64_t forward = 0;
  std::uint64_t reverse = 0;
  int known = 0;
  for (const Base base : bases) {
    known = base == unknown_base ? 0 : known + 1;
    forward = (forward << 2 | (base & 3)) & mask;
    reverse = reverse >> 2 | std::uint64_t{3U - (base & 3)} << 2 * (kmer_length - 1);
    const std::uint64_t rank = (std::min(forward, reverse) ^ inverse_radix) * radix;
    if (rank >= least[sketch_capacity - 1] || known < kmer_length) continue;
    auto* const place = std::ranges::lower_bound(least, rank);
    if (*place == rank) continue;
    std::shift_right(place, least.end(), 1);
    *place = rank;
  }
  // Hashed again, as the least ranks have their high bits in common.
  for (; sketch_size < sketch_capacity && least[sketch_size] != UINT64_MAX; ++sketch_size) {
    sketch[sketch_size] = RandomKey(least[sketch_size]).bits();
  }
  std::sort(sketch.begin(), sketch.begin() + sketch_size);
}

bool Fingerprint::resembles(const Fingerprint& other) const {
  std::array<std::uint32_t, sketch_capacity> both{};
  const auto* const end =
      std::set_intersection(sketch.begin(), sketch.begin() + sketch_size, other.sketch.begin(),
                            other.sketch.begin() + other.sketch_size, both.begin());
  return end - both.begin() >= sketch_capacity / 2;
}

CopyFinder::CopyFinder(std::vector<Fingerprint> fingerprints, std::vector<Split> splits)
    : fingerprints_(std::move(fingerprints)),
      splits_(std::move(splits)),
      filter_(std::bit_ceil(32 * fingerprints_.size() + 2)) {
  std::vector<Posting> all;
  all.reserve(fingerprints_.size() * Fingerprint::sketch_capacity);
  for (int window = 0; window < std::ssize(fingerprints_); ++window) {
    const Fingerprint& print = fingerprints_[window];
    for (int index = 0; index < print.sketch_size; ++index) {
      all.push_back({print.sketch[index], window});
    }
    const auto [first, end] = by_hash_.equal_range(print.hash);
    const auto on_my_side = [&](auto entry) { return splits_[entry.second] == splits_[window]; };
    if (print.hash == 0 || std::any_of(first, end, on_my_side)) continue;
    by_hash_.emplace(print.hash, window);
    filter_[filter_slot(print.hash)] = true;
  }

  constexpr int most_of_a_split = 8;
  std::ranges::sort(all, {},
                    [](Posting one) { return std::uint64_t{one.kmer} << 32 | one.window; });
  for (auto first = all.begin(), end = first; first != all.end(); first = end) {
    end = std::find_if(first, all.end(), [&](Posting one) { return one.kmer != first->kmer; });
    if (end - first == 1) continue;
    std::array<int, all_splits.size()> seen{};
    std::copy_if(first, end, std::back_inserter(postings_), [&](Posting one) {
      return seen[static_cast<int>(splits_[one.window])]++ < most_of_a_split;
    });
  }
}

std::size_t CopyFinder::filter_slot(std::uint64_t hash) const {
  return hash * radix >> (std::countl_zero(filter_.size()) + 1);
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
  std::uint64_t forward = 0;
  std::uint64_t reverse = 0;
  std::uint64_t top = inverse_radix;  // radix^(length - 1), in the end.
  for (const Base base : reach.first(length)) {
    top *= radix;
    forward = forward * radix + digit(base);
    reverse += top * digit(complement(base));
  }
  const auto look_up = [&](std::uint64_t hash, CopyKind kind) {
    if (!filter_[filter_slot(hash)]) return;
    for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
      if (entry->second != window) copies.push_back({window, entry->second, kind});
    }
  };
  for (std::size_t start = 0;; ++start) {
    look_up(forward, CopyKind::Repeat);
    look_up(reverse, CopyKind::ReverseComplement);
    if (start + length == reach.size()) return;
    const Base out = reach[start];
    const Base in = reach[start + length];
    forward = (forward - top * digit(out)) * radix + digit(in);
    reverse = (reverse - digit(complement(out))) * inverse_radix + top * digit(complement(in));
  }
}

void CopyFinder::find_near_duplicates(int window, std::vector<Copy>& copies) const {
  const Fingerprint& print = fingerprints_[window];
  std::vector<int> others;
  for (const std::uint32_t kmer : std::span(print.sketch).first(print.sketch_size)) {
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
