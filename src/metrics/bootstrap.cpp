#include "metrics/bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/random.hpp"

namespace locusfit {

std::size_t block_count(std::span<const ScoreTable> tables) {
  std::size_t blocks = 0;
  for (const ScoreTable& table : tables) {
    for (const Tally& tally : table) blocks = std::max<std::size_t>(blocks, tally.block + 1);
  }
  return blocks;
}

void bootstrap(std::size_t blocks, ThreadPool& pool,
               const std::function<void(std::size_t, Repeats)>& visit) {
  pool.for_each(resamples, [&](std::size_t resample) {
    const RandomKey key = RandomKey(0).at("bootstrap").at(resample);
    std::vector<float> repeats(blocks);
    for (std::size_t draw = 0; draw < blocks; ++draw) ++repeats[key.at(draw).below(blocks)];
    visit(resample, repeats);
  });
}

double quantile(std::vector<double> values, double level) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(values);
  const double place = level * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], place - static_cast<double>(below));
}

Bounds percentile_interval(const std::vector<double>& resampled) {
  return {quantile(resampled, 0.025), quantile(resampled, 0.975)};
}

Estimate estimate_from(const Metrics& value, std::span<const Metrics> resampled) {
  Estimate estimate{value};
  std::vector<double> values(resampled.size());
  for (const MetricField& field : metric_fields) {
    std::ranges::transform(resampled, values.begin(), field.value);
    const Bounds interval = percentile_interval(values);
    estimate.low.*field.value = interval.low;
    estimate.high.*field.value = interval.high;
  }
  return estimate;
}

}  // namespace locusfit
