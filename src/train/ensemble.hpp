#pragma once

#include <vector>

#include "infer/compute.hpp"
#include "store/json.hpp"

namespace locusfit {

/// Writes a new run's folder whose model joins those of `runs`. Its thresholds and figures come
/// from the validation split of `data`, or if that is empty, of the data that the runs share.
/// Returns its summary. Collective.
Json join_runs(const std::vector<fs::path>& runs, const fs::path& data, const fs::path& output,
               const ComputeSettings& compute, const World& world);

}  // namespace locusfit
