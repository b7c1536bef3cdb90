#include "metrics/curves.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace locusfit {
namespace {

constexpr int steps = 200;
constexpr int bins = 10;
constexpr double least_in_bin = 15;
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
constexpr double normal_95 = 1.959964;

/// Closer together near 0, where a good model's curve bends.
double false_rate_at(std::size_t step) { return std::pow(static_cast<double>(step) / steps, 2); }
double recall_at(std::size_t step) { return static_cast<double>(step + 1) / steps; }

/// A resample's curves, as their heights at fixed places.
struct Heights {
  std::vector<double> roc;
  std::vector<double> precision;
  std::vector<double> calibration;
};

void add_rankings(const ScoreTable& table, Repeats repeats, Heights& heights) {
  const ClassCounts all = count_classes(table, repeats);
  auto& [roc, precision, calibration] = heights;
  lower_threshold(table, repeats, [&](float, ClassCounts above, ClassCounts reached) {
    if (all.positives == 0 || all.negatives == 0) return;
    while (roc.size() < steps && false_rate_at(roc.size()) * all.negatives < reached.negatives) {
      const double along = (false_rate_at(roc.size()) * all.negatives - above.negatives) /
                           (reached.negatives - above.negatives);
      roc.push_back(std::lerp(above.positives, reached.positives, along) / all.positives);
    }
    while (precision.size() < steps &&
           recall_at(precision.size()) <= reached.positives / all.positives) {
      precision.push_back(reached.positives / reached.total());
    }
  });
  roc.resize(steps + 1, roc.empty() ? undefined : 1);
  precision.resize(steps, undefined);
}

/// The tallies whose probabilities lie in one tenth of the range, or in several that have few.
struct Bin {
  ScoreTable table;
  double probabilities = 0;
};

std::vector<Bin> bins_of(const ScoreTable& table) {
  std::vector<Bin> result(bins);
  for (const Tally& tally : table) {
    const double chance = 1 / (1 + std::exp(-double{tally.score}));
    Bin& bin = result[std::min(static_cast<int>(chance * bins), bins - 1)];
    bin.table.push_back(tally);
    bin.probabilities += chance * static_cast<double>(tally.positives + tally.negatives);
  }
  std::vector<Bin> merged(1);
  auto left = count_classes(table).total();
  for (const Bin& bin : result) {
    if (count_classes(merged.back().table).total() >= least_in_bin && left >= least_in_bin)
      merged.emplace_back();
    std::ranges::copy(bin.table, std::back_inserter(merged.back().table));
    merged.back().probabilities += bin.probabilities;
    left -= count_classes(bin.table).total();
  }
  return merged;
}

double positive_share(const ScoreTable& table, Repeats repeats = {}) {
  const ClassCounts counts = count_classes(table, repeats);
  return counts.total() > 0 ? counts.positives / counts.total() : undefined;
}

/// Wilson's interval. A bootstrap of a few windows that are all of one class would have no width.
Bounds binomial_interval(double share, double count) {
  const double pull = normal_95 * normal_95 / count;
  const double reach = std::sqrt(pull * share * (1 - share) + pull * pull / 4);
  return {(share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)};
}

CurvePoint around(double x, double y, double variance) {
  const double reach = normal_95 * std::sqrt(variance);
  return {x, y, {std::max(y - reach, 0.0), std::min(y + reach, 1.0)}};
}

void add_chance(ClassCounts all, Curves& curves) {
  const double share = all.positives / all.total();
  for (const CurvePoint& point : curves.roc) {
    const double x = point.x;
    curves.roc_chance.push_back(
        around(x, x, x * (1 - x) * (1 / all.positives + 1 / all.negatives)));
  }
  for (const CurvePoint& point : curves.precision) {
    const double calls = point.x * all.total();
    curves.precision_chance.push_back(
        around(point.x, share, share * (1 - share) * (1 - point.x) / calls));
  }
}

}  // namespace

Curves trace_plain_curves(const ScoreTable& table) {
  Heights heights;
  add_rankings(table, {}, heights);
  Curves curves;
  if (std::isnan(heights.roc[0])) return curves;
  for (std::size_t i = 0; i <= steps; ++i) curves.roc.push_back({false_rate_at(i), heights.roc[i]});
  for (std::size_t i = 0; i < steps; ++i) {
    curves.precision.push_back({recall_at(i), heights.precision[i]});
  }
  return curves;
}

Curves trace_curves(const ScoreTable& table, ThreadPool& pool) {
  Curves curves = trace_plain_curves(table);
  if (curves.roc.empty()) return curves;
  add_chance(count_classes(table), curves);
  const std::vector<Bin> binned = bins_of(table);
  for (const Bin& bin : binned) {
    curves.calibration.push_back(
        {bin.probabilities / count_classes(bin.table).total(), positive_share(bin.table)});
  }

  std::vector<Heights> resampled(resamples);
  bootstrap(block_count({&table, 1}), pool, [&](std::size_t resample, Repeats repeats) {
    Heights& heights = resampled[resample];
    add_rankings(table, repeats, heights);
    for (const Bin& bin : binned) heights.calibration.push_back(positive_share(bin.table, repeats));
  });
  const auto add_intervals = [&](Curve& curve, std::vector<double> Heights::* field) {
    std::vector<double> values(resamples);
    for (std::size_t place = 0; place < curve.size(); ++place) {
      for (std::size_t i = 0; i < resamples; ++i) values[i] = (resampled[i].*field)[place];
      curve[place].interval = percentile_interval(values);
    }
  };
  add_intervals(curves.roc, &Heights::roc);
  add_intervals(curves.precision, &Heights::precision);
  add_intervals(curves.calibration, &Heights::calibration);
  for (std::size_t i = 0; i < binned.size(); ++i) {
    auto& [x, share, interval] = curves.calibration[i];
    const Bounds least = binomial_interval(share, count_classes(binned[i].table).total());
    interval = {std::min(interval.low, least.low), std::max(interval.high, least.high)};
  }
  return curves;
}

}  // namespace locusfit
