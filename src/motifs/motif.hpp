#pragma once

#include <array>
#include <string>
#include <vector>

namespace locusfit {

/// The shares of A, C, G and T at one place. They sum to 1.
using Column = std::array<double, 4>;

struct Motif {
  std::string id;
  std::string name;  // May be empty.
  std::vector<Column> columns;
  double sites = 0;  // That were counted; 0 if unknown.

  [[nodiscard]] int width() const { return static_cast<int>(columns.size()); }
};

/// Counts as shares. No counts at all give equal shares.
Column normalised(Column counts);

/// In bits, against equal shares: from 0 to 2.
double information(const Column& column);
double information(const Motif& motif);

Motif reverse_complement(Motif motif);

/// Without the columns at either edge that have fewer than `bits`. May be empty.
Motif trimmed(Motif motif, double bits);

/// IUPAC letters: a base that has over half of its column and twice the next one's share, or else
/// the two that have over three quarters, or else N (Cavener 1987).
std::string consensus(const Motif& motif);

}  // namespace locusfit
