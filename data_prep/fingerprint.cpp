#include "data_prep/fingerprint.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "core/random.hpp"

namespace locusfit {
namespace {

constexpr std::uint64_t radix = SlidingHash::radix;
constexpr std::size_t kmer_length = 21;

constexpr std::uint64_t radix_power(std::size_t exponent) {
  std::uint64_t power = 1;
  for (std::uint64_t square = radix; exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) power *= square;
  }
  return power;
}

/// The hash of one strand, eight bases a step.
template <bool reversed>
std::uint64_t hash_of(std::span<const Base> bases) {
  constexpr auto digit = reversed ? SlidingHash::opposite_digit : SlidingHash::digit;
  // The hashes of four bases, by their 3 bits each with the first in memory lowest.
  static constexpr auto fours = [] {
    std::array<std::uint64_t, 1 << 12> hashes{};
    for (std::size_t four = 0; four < hashes.size(); ++four) {
      for (int place = 0; place < 4; ++place) {
        hashes[four] += digit(four >> 3 * place & 7) * radix_power(reversed ? place : 3 - place);
      }
    }
    return hashes;
  }();
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t four_on = radix_power(4);
  const std::size_t size = bases.size();
  std::uint64_t hash = 0;
  std::size_t done = 0;
  for (; done + 8 <= size; done += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &bases[reversed ? size - 8 - done : done], sizeof eight);
    eight = (eight | eight >> 5) & 0x003f003f003f003f;
    eight |= eight >> 10;
    const std::uint64_t low = fours[eight & 0xfff];
    const std::uint64_t high = fours[eight >> 32 & 0xfff];
    hash = hash * (four_on * four_on) + (reversed ? high * four_on + low : low * four_on + high);
  }
  for (; done < size; ++done) hash = hash * radix + digit(bases[reversed ? size - 1 - done : done]);
  return hash;
}

/// Ranks each 21-mer of known bases, the same on both strands, and writes the ranks up to `bound`.
/// Returns the end of those. `ranks` has room for one a base.
std::uint64_t* list_ranks(std::span<const Base> bases, std::uint64_t bound, std::uint64_t* ranks) {
  constexpr std::uint64_t mask = (std::uint64_t{1} << 2 * kmer_length) - 1;
  constexpr std::uint64_t top = std::uint64_t{1} << 2 * (kmer_length - 1);
  static constexpr std::array<std::uint64_t, 4> complements = {3 * top, 2 * top, top, 0};
  while (bases.size() >= kmer_length) {
    const auto* gap =
        static_cast<const Base*>(std::memchr(bases.data(), unknown_base, bases.size()));
    const std::size_t known = gap == nullptr ? bases.size() : gap - bases.data();
    std::uint64_t forward = 0;
    std::uint64_t reverse = 0;
    const auto take = [&](Base base) {
      forward = forward * 4 + base;
      reverse = reverse >> 2 | complements[base];
    };
    std::size_t place = 0;
    for (; place < std::min(known, kmer_length - 1); ++place) take(bases[place]);
#pragma GCC unroll 4
    for (; place < known; ++place) {
      take(bases[place]);
      const std::uint64_t rank =
          (std::min(forward & mask, reverse) ^ SlidingHash::inverse_radix) * radix;
      *ranks = rank;  // Without a branch, which could not be predicted.
      ranks += rank <= bound ? 1 : 0;
    }
    bases = bases.subspan(std::min(known + 1, bases.size()));
  }
  return ranks;
}

}  // namespace

std::uint64_t sequence_hash(std::span<const Base> bases) { return hash_of<false>(bases); }

SlidingHash::SlidingHash(std::span<const Base> window)
    : forward_(hash_of<false>(window)),
      reverse_(hash_of<true>(window)),
      top_(radix_power(window.size()) * inverse_radix) {}

Fingerprint::Fingerprint(std::span<const Base> bases) : hash(sequence_hash(bases)) {
  if (bases.size() < kmer_length || hash == 0) return;
  const auto room = std::make_unique_for_overwrite<std::uint64_t[]>(bases.size());
  std::uint64_t* const ranks = room.get();
  // Ranks are uniform, so a bound that lets 46 through is nearly always enough.
  for (std::size_t wanted = 46;; wanted *= 4) {
    const bool all = wanted >= bases.size();
    std::uint64_t* end =
        list_ranks(bases, all ? UINT64_MAX : UINT64_MAX / bases.size() * wanted, ranks);
    std::sort(ranks, end);
    sketch_size = std::min<std::ptrdiff_t>(std::unique(ranks, end) - ranks, sketch_capacity);
    if (sketch_size == sketch_capacity || all) break;
  }
  // Hashed again, as the least ranks have their high bits in common.
  for (int index = 0; index < sketch_size; ++index) sketch[index] = RandomKey(ranks[index]).bits();
}

bool Fingerprint::resembles(const Fingerprint& other) const {
  int shared = 0;
  for (int index = 0; index < sketch_size; ++index) {
    int found = 0;
    for (const std::uint32_t theirs : other.sketch) found |= theirs == sketch[index] ? 1 : 0;
    shared += found;
  }
  return shared >= sketch_capacity / 2;
}

}  // namespace locusfit
