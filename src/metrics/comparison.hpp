#pragma once

#include "metrics/bootstrap.hpp"

namespace locusfit {

/// A model's scores. Its metrics are means over the tables, which may be labels or folds.
struct Contender {
  std::vector<ScoreTable> tables;
  std::vector<float> thresholds;
};

struct Comparison {
  Estimate own;
  Estimate lead;  // The reference's metrics less this model's.
};

/// A paired bootstrap: every resample is the same for all contenders, so what makes a window hard
/// for all of them cancels. A block must mean the same in each.
std::vector<Comparison> compare(std::span<const Contender> contenders, std::size_t reference,
                                ThreadPool& pool);

}  // namespace locusfit
