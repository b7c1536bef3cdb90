#pragma once

#include <functional>
#include <vector>

#include "core/thread_pool.hpp"
#include "metrics/metrics.hpp"

namespace locusfit {

inline constexpr std::size_t resamples = 1000;

/// One more than the highest block.
std::size_t block_count(std::span<const ScoreTable> tables);

/// Draws the blocks with replacement, and calls `visit(resample, repeats)` for each resample. The
/// draws depend only on the number of blocks.
void bootstrap(std::size_t blocks, ThreadPool& pool,
               const std::function<void(std::size_t, Repeats)>& visit);

/// Interpolates linearly, and leaves NaN out. NaN if nothing is left.
double quantile(std::vector<double> values, double level);

struct Bounds {
  double low = 0;
  double high = 0;
};

/// The middle 95%.
Bounds percentile_interval(const std::vector<double>& resampled);

/// Metrics with the ends of their 95% intervals.
struct Estimate {
  Metrics value;
  Metrics low;
  Metrics high;
};

Estimate estimate_from(const Metrics& value, std::span<const Metrics> resampled);

}  // namespace locusfit
