#include "motifs/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace locusfit {
namespace {

constexpr int least_overlap = 4;
constexpr int most_rounds = 20;

double dot(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<Column> standardised(std::vector<Column> columns) {
  for (Column& column : columns) {
    for (double& share : column) share -= 0.25;
    const double length = std::sqrt(dot(column, column));
    for (double& share : column) share = length > 1e-9 ? share / length : 0;
  }
  return columns;
}

/// The sum of some placed motifs.
class Stack {
 public:
  /// A `sign` of -1 takes the motif out again.
  void add(const Motif& motif, Placement placement, int sign = 1) {
    const Motif strand = placement.reversed ? reverse_complement(motif) : motif;
    for (int place = placement.offset; const Column& column : strand.columns) {
      Sum& sum = sums_[place];
      for (int base = 0; base < 4; ++base) sum.excess[base] += sign * (column[base] - 0.25);
      sum.motifs += sign;
      if (sum.motifs == 0) sums_.erase(place);
      ++place;
    }
    motifs_ += sign;
  }

  [[nodiscard]] int first() const { return sums_.begin()->first; }

  [[nodiscard]] Motif mean() const {
    Motif mean;
    mean.columns.resize(sums_.rbegin()->first - first() + 1, normalised({}));
    for (const auto& [place, sum] : sums_) {
      for (int base = 0; base < 4; ++base) {
        mean.columns[place - first()][base] = std::max(0.25 + sum.excess[base] / motifs_, 0.0);
      }
    }
    return mean;
  }

  /// Where the motif fits best. Columns that few of the stack's motifs reach count for less.
  [[nodiscard]] Placement place(const Motif& motif) const {
    Profile profile(mean());
    for (const auto& [place, sum] : sums_) {
      profile.weigh(place - first(), static_cast<double>(sum.motifs) / motifs_);
    }
    Placement placement = profile.fit(Profile(motif)).placement;
    placement.offset += first();
    return placement;
  }

 private:
  struct Sum {
    Column excess{};  // Over equal shares.
    int motifs = 0;
  };

  std::map<int, Sum> sums_;
  int motifs_ = 0;
};

}  // namespace

Profile::Profile(const Motif& motif)
    : forward_(standardised(motif.columns)),
      reversed_(standardised(reverse_complement(motif).columns)) {}

void Profile::weigh(std::size_t column, double weight) {
  for (double& value : forward_[column]) value *= weight;
  for (double& value : reversed_.rbegin()[static_cast<std::ptrdiff_t>(column)]) value *= weight;
}

Profile::Fit Profile::fit(const Profile& other) const {
  const auto width = static_cast<int>(forward_.size());
  const auto other_width = static_cast<int>(other.forward_.size());
  const int least = std::min({least_overlap, width, other_width});
  Fit best{.score = std::numeric_limits<double>::lowest()};
  for (const bool reversed : {false, true}) {
    const std::vector<Column>& columns = reversed ? other.reversed_ : other.forward_;
    for (int offset = least - other_width; offset <= width - least; ++offset) {
      double score = 0;
      for (int i = std::max(offset, 0); i < std::min(width, offset + other_width); ++i) {
        score += dot(forward_[i], columns[i - offset]);
      }
      if (score > best.score + 1e-9) best = {{offset, reversed}, score};
    }
  }
  return best;
}

double Profile::distance(const Profile& other) const {
  const auto widths = static_cast<double>(forward_.size() + other.forward_.size());
  return std::max(1 - 2 * fit(other).score / widths, 0.0);
}

MultipleAlignment align_motifs(std::span<const Motif> motifs) {
  std::vector<Placement> placements;
  Stack stack;
  for (const Motif& motif : motifs) {
    placements.push_back(placements.empty() ? Placement() : stack.place(motif));
    stack.add(motif, placements.back());
  }
  bool moved = motifs.size() > 2;
  for (int round = 0; moved && round < most_rounds; ++round) {
    const std::vector<Placement> before = placements;
    for (std::size_t i = 0; i < motifs.size(); ++i) {
      stack.add(motifs[i], placements[i], -1);
      placements[i] = stack.place(motifs[i]);
      stack.add(motifs[i], placements[i]);
    }
    moved = placements != before;
  }
  for (Placement& placement : placements) placement.offset -= stack.first();
  return {std::move(placements), stack.mean()};
}

}  // namespace locusfit
