#pragma once

#include <array>
#include <vector>

#include "core/thread_pool.hpp"
#include "metrics/metrics.hpp"

namespace locusfit {

inline constexpr std::array chance_levels = {0.025, 0.05, 0.5, 0.95, 0.975};

struct LabelAssessment {
  std::uint64_t positives = 0;
  float threshold = 0;
  Metrics metrics;
};

/// Metrics with their uncertainty. With several labels they are means over the labels.
struct Assessment {
  std::uint64_t samples = 0;
  Metrics metrics;
  Metrics low;  // Ends of the 95% percentile bootstrap interval.
  Metrics high;
  std::array<double, chance_levels.size()> chance_auc{};  // Quantiles for random scores.
  std::vector<LabelAssessment> labels;
};

/// One table and threshold for each label. The same tables always give the same intervals.
Assessment assess(std::span<const ScoreTable> tables, std::span<const float> thresholds,
                  ThreadPool& pool);

}  // namespace locusfit
