#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace locusfit {

/// How many positives and negatives of one block have one score. Blocks are what the bootstrap
/// takes to be independent: single windows, or long stretches of bases.
struct Tally {
  float score = 0;
  std::uint32_t block = 0;
  std::uint64_t positives = 0;
  std::uint64_t negatives = 0;
};

/// One window, which is a block of its own.
constexpr Tally tally_of(float score, std::uint32_t window, bool positive) {
  return {score, window, positive ? 1U : 0U, positive ? 0U : 1U};
}

/// All that the metrics of one label need. `sort_table` it before use.
using ScoreTable = std::vector<Tally>;

/// Puts the highest score first.
void sort_table(ScoreTable& table);

/// How often each block counts in one resample of the bootstrap. Empty counts each once.
using Repeats = std::span<const float>;

struct ClassCounts {
  double positives = 0;
  double negatives = 0;

  [[nodiscard]] double total() const { return positives + negatives; }
};

/// Lowers the threshold one distinct score at a time, calling `visit(score, counts above it,
/// counts from it up)`. Returns the totals.
template <typename Visit>
ClassCounts lower_threshold(const ScoreTable& table, Repeats repeats, const Visit& visit) {
  ClassCounts above;
  ClassCounts reached;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Tally& tally = table[i];
    const double weight = repeats.empty() ? 1 : repeats[tally.block];
    reached.positives += weight * static_cast<double>(tally.positives);
    reached.negatives += weight * static_cast<double>(tally.negatives);
    if (i + 1 < table.size() && table[i + 1].score == tally.score) continue;
    visit(tally.score, above, reached);
    above = reached;
  }
  return reached;
}

inline ClassCounts count_classes(const ScoreTable& table, Repeats repeats = {}) {
  return lower_threshold(table, repeats, [](float, ClassCounts, ClassCounts) {});
}

/// Counts any number of scores in bounded memory, by rounding them down to 10 significant bits.
class ScoreHistogram {
 public:
  void add(float score, bool positive) {
    const std::uint32_t bin = ordered_bits(score) >> dropped_bits;
    auto& page = pages_[bin / page_size];
    if (!page) page = std::make_unique<Page>();
    ++(*page)[bin % page_size][positive ? 1 : 0];
  }

  /// Appends the counts to `table` as those of `block`, and starts again from none.
  void move_to(ScoreTable& table, std::uint32_t block);

 private:
  static constexpr int dropped_bits = 14;
  static constexpr std::uint32_t sign = 1U << 31;
  static constexpr std::size_t page_size = 512;  // One page for each sign and exponent.
  using Page = std::array<std::array<std::uint64_t, 2>, page_size>;

  /// Integers in the order of the floats. A float that has only 10 bits starts its bin.
  static std::uint32_t ordered_bits(float score) {
    const auto bits = std::bit_cast<std::uint32_t>(score);
    return bits < sign ? sign + bits : sign - (bits - sign);
  }

  std::array<std::unique_ptr<Page>, (1U << (32 - dropped_bits)) / page_size> pages_;
};

}  // namespace locusfit
