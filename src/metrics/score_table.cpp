#include "metrics/score_table.hpp"

#include <algorithm>
#include <functional>

namespace locusfit {

void sort_table(ScoreTable& table) { std::ranges::sort(table, std::greater(), &Tally::score); }

void ScoreHistogram::move_to(ScoreTable& table, std::uint32_t block) {
  for (std::size_t page = 0; page < pages_.size(); ++page) {
    for (std::size_t i = 0; pages_[page] && i < page_size; ++i) {
      const auto [negatives, positives] = (*pages_[page])[i];
      if (negatives + positives == 0) continue;
      const auto ordered = static_cast<std::uint32_t>((page * page_size + i) << dropped_bits);
      const std::uint32_t bits = ordered >= sign ? ordered - sign : sign + (sign - ordered);
      table.push_back({std::bit_cast<float>(bits), block, positives, negatives});
    }
    pages_[page].reset();
  }
}

}  // namespace locusfit
