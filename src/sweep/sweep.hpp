#pragma once

#include "sweep/grid.hpp"
#include "sweep/journal.hpp"

namespace locusfit {

/// How the ranks of one launch take part in a sweep.
struct SweepLaunch {
  std::string folder;
  int ranks_per_trial = 1;
  int parallel = 0;  // Trials at a time on a single rank; 0 chooses.
  bool retry_failed = false;
};

/// Starts, widens or joins a sweep, and works until it is finished. After a stop signal to any
/// rank, all save their trials and throw Interrupted. Returns the `sweep_status` on the first rank.
/// Collective.
Json run_sweep(const Grid& grid, const Dataset& data, const SweepLaunch& launch,
               const World& world);

}  // namespace locusfit
