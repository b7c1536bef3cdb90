#include "data_prep/deal.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace locusfit {

std::vector<int> deal(const std::vector<Unit>& units, const std::vector<double>& shares,
                      RandomKey key) {
  std::map<int, double> totals;
  for (const Unit& unit : units) {
    for (const auto& [kind, count] : unit) totals[kind] += count;
  }
  // A unit weighs the fractions of all kinds that it holds, so a rare kind counts for as much as
  // a common one. Heavy units go first, while light ones are left to even things out.
  const auto is_heavy = [&](std::size_t unit) {
    return std::ranges::any_of(units[unit], [&](const auto& held) {
      return held.second > 1 && held.second > 0.05 * totals[held.first];
    });
  };
  std::vector<std::size_t> shuffled(units.size());
  std::iota(shuffled.begin(), shuffled.end(), 0);
  key.shuffle(std::span(shuffled));
  std::vector<std::size_t> order;
  std::ranges::copy_if(shuffled, std::back_inserter(order), is_heavy);
  std::ranges::remove_copy_if(shuffled, std::back_inserter(order), is_heavy);

  std::vector<std::map<int, double>> dealt(shares.size());
  std::vector<int> parts(units.size());
  std::vector<double> fullness(shares.size());
  for (const std::size_t unit : order) {
    for (std::size_t part = 0; part < shares.size(); ++part) {
      fullness[part] = 0;
      for (const auto& [kind, count] : units[unit]) {
        // A part that lacks a kind comes first, unless the unit would swamp it.
        const double has = dealt[part][kind];
        const bool needs = has == 0 && (count == 1 || count <= 2 * shares[part] * totals[kind]);
        const double halfway = needs ? 0 : has + 0.5 * count;
        fullness[part] += count / totals[kind] * halfway / (shares[part] * totals[kind]);
      }
    }
    parts[unit] = std::ranges::min_element(fullness) - fullness.begin();
    for (const auto& [kind, count] : units[unit]) dealt[parts[unit]][kind] += count;
  }
  return parts;
}

}  // namespace locusfit
