#include "motifs/motif.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/sequence.hpp"

namespace locusfit {

Column normalised(Column counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (double& count : counts) count = total > 0 ? count / total : 0.25;
  return counts;
}

double information(const Column& column) {
  double bits = 2;
  for (const double share : column) bits += share > 0 ? share * std::log2(share) : 0;
  return std::max(bits, 0.0);
}

double information(const Motif& motif) {
  double bits = 0;
  for (const Column& column : motif.columns) bits += information(column);
  return bits;
}

Motif reverse_complement(Motif motif) {
  std::ranges::reverse(motif.columns);
  for (Column& column : motif.columns) std::ranges::reverse(column);
  return motif;
}

Motif trimmed(Motif motif, double bits) {
  const auto strong = [bits](const Column& column) { return information(column) >= bits; };
  std::vector<Column>& columns = motif.columns;
  while (!columns.empty() && !strong(columns.back())) columns.pop_back();
  columns.erase(columns.begin(), std::ranges::find_if(columns, strong));
  return motif;
}

std::string consensus(const Motif& motif) {
  constexpr std::array pair_letters = {"-MRW", "M-SY", "RS-K", "WYK-"};
  std::string letters;
  for (const Column& column : motif.columns) {
    std::array order = {0, 1, 2, 3};
    std::ranges::sort(order, {}, [&](int base) { return std::pair(-column[base], base); });
    const double first = column[order[0]];
    const double second = column[order[1]];
    if (first > 0.5 && first > 2 * second) {
      letters += base_letters[order[0]];
    } else {
      letters += first + second > 0.75 ? pair_letters[order[0]][order[1]] : 'N';
    }
  }
  return letters;
}

}  // namespace locusfit
