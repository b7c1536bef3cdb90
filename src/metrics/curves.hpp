#pragma once

#include "metrics/bootstrap.hpp"

namespace locusfit {

struct CurvePoint {
  double x = 0;
  double y = 0;
  Bounds interval;  // Of y, from the bootstrap.
};

using Curve = std::vector<CurvePoint>;

/// What scores that say nothing would give lies, at each x, within the `chance` intervals 95% of
/// the time. Those take windows or bases to be independent.
struct Curves {
  Curve roc;  // Recall against the false positive rate.
  Curve roc_chance;
  Curve precision;  // Against recall.
  Curve precision_chance;
  Curve calibration;  // The share of positives against the mean probability, in up to ten bins.
};

/// The scores are logits. Curves are empty unless the table has both classes.
Curves trace_curves(const ScoreTable& table, ThreadPool& pool);

/// The ROC and precision-recall curves alone, without intervals.
Curves trace_plain_curves(const ScoreTable& table);

}  // namespace locusfit
