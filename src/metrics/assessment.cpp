#include "metrics/assessment.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/bootstrap.hpp"

namespace locusfit {
namespace {

/// The standard normal distribution's quantiles at `chance_levels`.
constexpr std::array normal_quantiles = {-1.959964, -1.644854, 0.0, 1.644854, 1.959964};

/// With random scores the AUC is a Mann-Whitney statistic, which is close to normal.
double chance_deviation(const Assessment& assessment) {
  const auto total = static_cast<double>(assessment.samples);
  double variances = 0;
  double labels = 0;
  for (const LabelAssessment& label : assessment.labels) {
    if (std::isnan(label.metrics.auc)) continue;
    const auto positives = static_cast<double>(label.positives);
    variances += (total + 1) / (12 * positives * (total - positives));
    ++labels;
  }
  return std::sqrt(variances) / labels;
}

}  // namespace

Assessment assess(std::span<const ScoreTable> tables, std::span<const float> thresholds,
                  ThreadPool& pool) {
  Assessment result{.metrics = measure(tables, thresholds)};
  for (const Tally& tally : tables.front()) result.samples += tally.positives + tally.negatives;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    LabelAssessment label{0, thresholds[index], measure(tables[index], thresholds[index])};
    for (const Tally& tally : tables[index]) label.positives += tally.positives;
    result.labels.push_back(label);
  }

  std::vector<Metrics> resampled(resamples);
  bootstrap(block_count(tables), pool, [&](std::size_t resample, Repeats repeats) {
    resampled[resample] = measure(tables, thresholds, repeats);
  });
  const Estimate estimate = estimate_from(result.metrics, resampled);
  result.low = estimate.low;
  result.high = estimate.high;

  const double deviation = chance_deviation(result);
  for (std::size_t i = 0; i < chance_levels.size(); ++i) {
    result.chance_auc[i] = std::clamp(0.5 + normal_quantiles[i] * deviation, 0.0, 1.0);
  }
  return result;
}

}  // namespace locusfit
