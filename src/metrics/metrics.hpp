#pragma once

#include <array>
#include <span>
#include <string_view>

#include "metrics/score_table.hpp"

namespace locusfit {

/// As scikit-learn defines them. AUC is NaN without both classes, and average precision without a
/// positive; the others are 0 where they would divide by zero.
struct Metrics {
  double auc = 0;
  double average_precision = 0;
  double accuracy = 0;
  double mcc = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

struct MetricField {
  std::string_view name;
  double Metrics::* value;
};

inline constexpr std::array<MetricField, 7> metric_fields = {
    {{"auc", &Metrics::auc},
     {"average_precision", &Metrics::average_precision},
     {"accuracy", &Metrics::accuracy},
     {"mcc", &Metrics::mcc},
     {"precision", &Metrics::precision},
     {"recall", &Metrics::recall},
     {"f1", &Metrics::f1}}};

/// Scores from `threshold` up are called positive.
Metrics measure(const ScoreTable& table, float threshold, Repeats repeats = {});

/// The mean of each metric over the labels for which it is defined.
Metrics measure(std::span<const ScoreTable> tables, std::span<const float> thresholds,
                Repeats repeats = {});

/// The score at which F1 is highest; `otherwise` if there is no positive.
float best_f1_threshold(const ScoreTable& table, float otherwise);

}  // namespace locusfit
