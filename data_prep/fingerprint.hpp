#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/sequence.hpp"

namespace locusfit {

/// Equal for equal bases. 0 if none is known: such windows are not copies of each other.
std::uint64_t sequence_hash(std::span<const Base> bases);

/// The `sequence_hash` of a window and of its reverse complement, as the window slides.
class SlidingHash {
 public:
  explicit SlidingHash(std::span<const Base> window);

  [[nodiscard]] std::uint64_t forward() const { return forward_; }
  [[nodiscard]] std::uint64_t reverse() const { return reverse_; }

  /// Drops the first base, `out`, and appends `in`.
  void slide(Base out, Base in) {
    forward_ = (forward_ - top_ * digit(out)) * radix + digit(in);
    reverse_ = (reverse_ - opposite_digit(out)) * inverse_radix + top_ * opposite_digit(in);
  }

  // A hash is the polynomial in `radix`, modulo 2^64, whose coefficients are the bases' digits.
  static constexpr std::uint64_t radix = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t inverse_radix = 0xf1de83e19937733d;
  static_assert(radix * inverse_radix == 1);
  static constexpr std::uint64_t digit(Base base) { return unknown_base - base; }
  /// The digit of the complement.
  static constexpr std::uint64_t opposite_digit(Base base) { return 0x04321U >> 4 * base & 7; }

 private:
  std::uint64_t forward_;
  std::uint64_t reverse_;
  std::uint64_t top_;  // radix^(length - 1).
};

/// What is kept of an unshifted window to find its copies.
struct Fingerprint {
  static constexpr int sketch_capacity = 32;

  explicit Fingerprint(std::span<const Base> bases = {});

  /// Whether half or more of their 21-mers are shared, on either strand, going by the sketches.
  /// That holds from about 97% identity, or an overlap of half a window.
  [[nodiscard]] bool resembles(const Fingerprint& other) const;

  [[nodiscard]] std::span<const std::uint32_t> kmers() const {
    return std::span(sketch).first(sketch_size);
  }

  std::uint64_t hash = 0;
  int sketch_size = 0;
  std::array<std::uint32_t, sketch_capacity> sketch{};  // Of the 21-mers that rank lowest.
};

}  // namespace locusfit
