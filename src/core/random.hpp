#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace locusfit {

/// A counter-based source of random numbers: a value, not a stateful generator.
///
/// `RandomKey(seed).at("shift").at(epoch).at(sample).below(n)` is the same number on every rank,
/// thread and platform, in whatever order it is asked for.
class RandomKey {
 public:
  explicit constexpr RandomKey(std::uint64_t seed) : bits_(mix(seed + golden)) {}

  /// An independent key for one index or one named purpose.
  [[nodiscard]] constexpr RandomKey at(std::uint64_t index) const {
    return RandomKey(bits_ ^ (index * golden));
  }
  [[nodiscard]] constexpr RandomKey at(std::string_view name) const {
    RandomKey key = *this;
    for (const char letter : name) key = key.at(static_cast<std::uint64_t>(letter & 0xff));
    return key;
  }

  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  /// Uniform in [0, 1).
  [[nodiscard]] constexpr double uniform() const {
    return static_cast<double>(bits_ >> 11) * 0x1p-53;
  }
  /// Uniform in [0, bound).
  [[nodiscard]] constexpr std::uint64_t below(std::uint64_t bound) const { return bits_ % bound; }

  /// Unlike std::shuffle, gives the same order with every standard library.
  template <typename T>
  void shuffle(std::span<T> items) const {
    for (std::size_t n = items.size(); n > 1; --n) std::swap(items[n - 1], items[at(n).below(n)]);
  }

 private:
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

  /// SplitMix64's output function.
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t bits_;
};

}  // namespace locusfit
