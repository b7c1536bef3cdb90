#include "metrics/comparison.hpp"

#include <algorithm>

namespace locusfit {
namespace {

Metrics difference(Metrics from, const Metrics& less) {
  for (const MetricField& field : metric_fields) from.*field.value -= less.*field.value;
  return from;
}

}  // namespace

std::vector<Comparison> compare(std::span<const Contender> contenders, std::size_t reference,
                                ThreadPool& pool) {
  const auto measured = [&](std::size_t index, Repeats repeats = {}) {
    return measure(contenders[index].tables, contenders[index].thresholds, repeats);
  };
  std::vector resampled(contenders.size(), std::vector<Metrics>(resamples));
  const std::size_t blocks = block_count(contenders[reference].tables);
  bootstrap(blocks, pool, [&](std::size_t resample, Repeats repeats) {
    for (std::size_t i = 0; i < contenders.size(); ++i)
      resampled[i][resample] = measured(i, repeats);
  });

  std::vector<Comparison> comparisons;
  std::vector<Metrics> leads(resamples);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::ranges::transform(resampled[reference], resampled[i], leads.begin(), difference);
    comparisons.push_back({estimate_from(measured(i), resampled[i]),
                           estimate_from(difference(measured(reference), measured(i)), leads)});
  }
  return comparisons;
}

}  // namespace locusfit
