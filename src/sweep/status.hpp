#pragma once

#include "sweep/queue.hpp"

namespace locusfit {

/// Progress, time left, the leaders and the failures: what `status --json` prints.
Json sweep_status(const SweepFolder& folder, const Board& board);

/// A trial's values of the keys that the sweep varies.
Json axis_values(const Board& board, const Values& values);

}  // namespace locusfit
