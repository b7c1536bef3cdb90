#include "metrics/metrics.hpp"

#include <cmath>
#include <limits>

namespace locusfit {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double ratio(double part, double whole, double otherwise = 0) {
  return whole > 0 ? part / whole : otherwise;
}

double f1_score(ClassCounts called, ClassCounts all) {
  return ratio(2 * called.positives, called.total() + all.positives);
}

}  // namespace

Metrics measure(const ScoreTable& table, float threshold, Repeats repeats) {
  double area = 0;
  double precisions = 0;
  ClassCounts called;
  const auto step = [&](float score, ClassCounts above, ClassCounts reached) {
    area += (reached.negatives - above.negatives) * (reached.positives + above.positives) / 2;
    if (reached.positives > above.positives) {
      precisions += (reached.positives - above.positives) * reached.positives / reached.total();
    }
    if (score >= threshold) called = reached;
  };
  const ClassCounts all = lower_threshold(table, repeats, step);
  const double total = all.total();
  const double calls = called.total();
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
                Repeats repeats) {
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
  const ClassCounts all = count_classes(table);
  double best = 0;
  float threshold = otherwise;
  lower_threshold(table, {}, [&](float score, ClassCounts, ClassCounts reached) {
    if (const double f1 = f1_score(reached, all); f1 > best) {
      best = f1;
      threshold = score;
    }
  });
  return threshold;
}

}  // namespace locusfit
