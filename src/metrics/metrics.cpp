#include "metrics/metrics.hpp"

#include <cmath>
#include <limits>

namespace locusfit {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

struct Counts {
  double positives = 0;
  double negatives = 0;
};

double ratio(double part, double whole, double otherwise = 0) {
  return whole > 0 ? part / whole : otherwise;
}

/// Lowers the threshold one distinct score at a time, calling `visit(score, counts above it,
/// counts from it up)`. Returns the totals.
template <typename Visit>
Counts sweep(const ScoreTable& table, std::span<const float> repeats, const Visit& visit) {
  Counts above;
  Counts reached;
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

double f1_score(Counts called, Counts all) {
  return ratio(2 * called.positives, called.positives + called.negatives + all.positives);
}

}  // namespace

Metrics measure(const ScoreTable& table, float threshold, std::span<const float> repeats) {
  double area = 0;
  double precisions = 0;
  Counts called;
  const Counts all = sweep(table, repeats, [&](float score, Counts above, Counts reached) {
    area += (reached.negatives - above.negatives) * (reached.positives + above.positives) / 2;
    if (reached.positives > above.positives) {
      precisions += (reached.positives - above.positives) * reached.positives /
                    (reached.positives + reached.negatives);
    }
    if (score >= threshold) called = reached;
  });
  const double total = all.positives + all.negatives;
  const double calls = called.positives + called.negatives;
  const double missed = all.positives - called.positives;
  const double rejected = all.negatives - called.negatives;
  return {.auc = ratio(area, all.positives * all.negatives, undefined),
          .average_precision = ratio(precisions, all.positives, undefined),
          .accuracy = ratio(called.positives + rejected, total),
          .mcc = ratio(called.positives * rejected - called.negatives * missed,
                       std::sqrt(calls * (total - calls) * all.positives * all.negatives)),
          .precision = ratio(called.positives, calls),
          .recall = ratio(called.positives, all.positives),
          .f1 = f1_score(called, all)};
}

Metrics measure(std::span<const ScoreTable> tables, std::span<const float> thresholds,
                std::span<const float> repeats) {
  Metrics sums;
  Metrics counts;
  for (std::size_t label = 0; label < tables.size(); ++label) {
    const Metrics metrics = measure(tables[label], thresholds[label], repeats);
    for (const auto& [name, value] : metric_fields) {
      if (std::isnan(metrics.*value)) continue;
      sums.*value += metrics.*value;
      ++(counts.*value);
    }
  }
  for (const auto& [name, value] : metric_fields) {
    sums.*value = ratio(sums.*value, counts.*value, undefined);
  }
  return sums;
}

float best_f1_threshold(const ScoreTable& table, float otherwise) {
  const Counts all = sweep(table, {}, [](float, Counts, Counts) {});
  double best = 0;
  float threshold = otherwise;
  sweep(table, {}, [&](float score, Counts, Counts reached) {
    if (const double f1 = f1_score(reached, all); f1 > best) {
      best = f1;
      threshold = score;
    }
  });
  return threshold;
}

}  // namespace locusfit
