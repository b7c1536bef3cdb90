#include "motifs/tomtom.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

namespace locusfit {
namespace {

constexpr int bins = 100;

/// Each query column's similarity to each target column, less its median, as a whole number.
/// A query column that is not aligned thus scores 0, as an ordinary pair would.
struct ColumnScores {
  std::vector<std::vector<std::int16_t>> rows;  // [query column][target column]
  int lowest = 0;                               // Scores lie in [lowest, lowest + bins].
};

float median(std::vector<float> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

ColumnScores score_columns(const Motif& query, std::span<const Column> targets) {
  std::vector<std::vector<float>> similarities;
  float low = 0;
  float high = 0;
  for (const Column& column : query.columns) {
    std::vector<float>& row = similarities.emplace_back(targets.size());
    std::ranges::transform(targets, row.begin(), [&](const Column& target) {
      double squares = 0;
      for (int base = 0; base < 4; ++base) {
        squares += (column[base] - target[base]) * (column[base] - target[base]);
      }
      return -std::sqrt(static_cast<float>(squares));
    });
    const float middle = median(row);
    for (float& similarity : row) {
      similarity -= middle;
      low = std::min(low, similarity);
      high = std::max(high, similarity);
    }
  }
  low = std::floor(low);
  const float scale = std::floor(bins / std::max(high - low, 1.0F));
  ColumnScores scores{.lowest = static_cast<int>(low * scale)};
  for (const std::vector<float>& row : similarities) {
    std::ranges::transform(row, scores.rows.emplace_back(row.size()).begin(), [&](float value) {
      const float above_half = (value - low) * scale + 0.5F;  // Positive, so a cast rounds it.
      return static_cast<std::int16_t>(static_cast<int>(above_half) + scores.lowest);
    });
  }
  return scores;
}

/// The query's columns [first, last) that meet a target's at one offset.
struct Overlap {
  Overlap(int query_width, int target_width, int offset)
      : first(std::max(-offset, 0)), last(std::min(query_width, target_width - offset)) {}

  int first;
  int last;
};

/// What each stretch of the query scores against columns drawn at random from the database.
class NullScores {
 public:
  explicit NullScores(const ColumnScores& scores)
      : width_(static_cast<int>(scores.rows.size())),
        lowest_(scores.lowest),
        tails_(static_cast<std::size_t>(width_) * width_) {
    std::vector<std::array<double, bins + 1>> shares(width_);
    for (int column = 0; column < width_; ++column) {
      const double each = 1 / static_cast<double>(scores.rows[column].size());
      for (const int score : scores.rows[column]) shares[column].at(score - lowest_) += each;
    }
    for (int first = 0; first < width_; ++first) {
      std::vector<double> sums = {1};
      for (int last = first; last < width_; ++last) {
        sums = convolve(sums, shares[last]);
        std::vector<double>& tail = tails_[first * width_ + last];
        tail.resize(sums.size());
        std::partial_sum(sums.rbegin(), sums.rend(), tail.rbegin());
      }
    }
  }

  /// The chance of `score` or more at some offset on either strand, taken as independent.
  [[nodiscard]] double p_value(int score, int target_width) const {
    double log_all_below = 0;
    for (int offset = 1 - width_; offset < target_width; ++offset) {
      const auto [first, last] = Overlap(width_, target_width, offset);
      const std::vector<double>& tail = tails_[first * width_ + last - 1];
      const std::size_t bin = std::max(score - (last - first) * lowest_, 0);
      if (bin < tail.size()) log_all_below += std::log1p(-std::min(tail[bin], 1.0));
    }
    return -std::expm1(2 * log_all_below);
  }

 private:
  static std::vector<double> convolve(std::span<const double> sums, std::span<const double> next) {
    std::vector<double> result(sums.size() + next.size() - 1);
    for (std::size_t step = 0; step < next.size(); ++step) {
      const double share = next[step];
      if (share == 0) continue;
      for (std::size_t sum = 0; sum < sums.size(); ++sum) result[sum + step] += sums[sum] * share;
    }
    return result;
  }

  int width_;
  int lowest_;
  std::vector<std::vector<double>> tails_;  // [first, last]: the chance of each sum or a higher.
};

/// `matches` are in order of their p-values.
void add_q_values(std::vector<MotifMatch>& matches) {
  const auto count = static_cast<double>(matches.size());
  double least = 1;
  for (std::size_t rank = matches.size(); rank > 0; --rank) {
    least = std::min(least, matches[rank - 1].p_value * count / static_cast<double>(rank));
    matches[rank - 1].q_value = least;
  }
}

}  // namespace

Tomtom::Tomtom(std::span<const Motif> targets) {
  for (const Motif& target : targets) {
    for (const Motif& strand : {target, reverse_complement(target)}) {
      columns_.insert(columns_.end(), strand.columns.begin(), strand.columns.end());
      starts_.push_back(columns_.size());
    }
  }
}

std::vector<MotifMatch> Tomtom::match(const Motif& query) const {
  if (columns_.empty() || query.columns.empty()) return {};
  const ColumnScores scores = score_columns(query, columns_);
  const NullScores null(scores);
  std::vector<MotifMatch> matches(starts_.size() / 2);
  for (std::size_t target = 0; target < matches.size(); ++target) {
    const auto width = static_cast<int>(starts_[2 * target + 1] - starts_[2 * target]);
    MotifMatch& best = matches[target];
    int highest = std::numeric_limits<int>::min();
    for (const bool reversed : {false, true}) {
      const std::size_t start = starts_[2 * target + (reversed ? 1 : 0)];
      for (int offset = 1 - query.width(); offset < width; ++offset) {
        const auto [first, last] = Overlap(query.width(), width, offset);
        int score = 0;
        for (int i = first; i < last; ++i) score += scores.rows[i][start + (i + offset)];
        if (std::pair(score, last - first) <= std::pair(highest, best.overlap)) continue;
        highest = score;
        best = {.target = target, .offset = offset, .overlap = last - first, .reversed = reversed};
      }
    }
    best.p_value = null.p_value(highest, width);
  }
  std::ranges::sort(matches, {},
                    [](const MotifMatch& match) { return std::pair(match.p_value, match.target); });
  add_q_values(matches);
  return matches;
}

}  // namespace locusfit
