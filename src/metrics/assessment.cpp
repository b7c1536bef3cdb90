#include "metrics/assessment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/random.hpp"

namespace locusfit {
namespace {

constexpr std::size_t resamples = 1000;

/// The standard normal distribution's quantiles at `chance_levels`.
constexpr std::array normal_quantiles = {-1.959964, -1.644854, 0.0, 1.644854, 1.959964};

double quantile(std::vector<double> values, double level) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(values);
  return values[std::lround(level * static_cast<double>(values.size() - 1))];
}

std::vector<Metrics> bootstrap(std::span<const ScoreTable> tables,
                               std::span<const float> thresholds, ThreadPool& pool) {
  std::size_t blocks = 0;
  for (const Tally& tally : tables.front()) blocks = std::max<std::size_t>(blocks, tally.block + 1);
  std::vector<Metrics> results(resamples);
  pool.for_each(resamples, [&](std::size_t resample) {
    const RandomKey key = RandomKey(0).at("bootstrap").at(resample);
    std::vector<float> repeats(blocks);
    for (std::size_t draw = 0; draw < blocks; ++draw) ++repeats[key.at(draw).below(blocks)];
    results[resample] = measure(tables, thresholds, repeats);
  });
  return results;
}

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

  const std::vector<Metrics> resampled = bootstrap(tables, thresholds, pool);
  for (const MetricField& field : metric_fields) {
    std::vector<double> values(resampled.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = resampled[i].*field.value;
    result.low.*field.value = quantile(values, 0.025);
    result.high.*field.value = quantile(values, 0.975);
  }

  const double deviation = chance_deviation(result);
  for (std::size_t i = 0; i < chance_levels.size(); ++i) {
    result.chance_auc[i] = std::clamp(0.5 + normal_quantiles[i] * deviation, 0.0, 1.0);
  }
  return result;
}

}  // namespace locusfit
