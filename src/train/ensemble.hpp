#pragma once

#include <vector>

#include "train/trainer.hpp"

namespace locusfit {

/// Trains each network that `config` asks for as a run of its own within `output`, one after the
/// other, and joins them. Resumes and stops as a Trainer does. Returns the summary. Collective.
Json train_ensemble(const RunConfig& config, const TrainingData& data, const fs::path& output,
                    const World& world);

/// Writes a new run's folder whose model joins those of `runs`. Its thresholds and figures come
/// from the validation split of `data`, or if that is empty, of the data that the runs share.
/// Returns its summary. Collective.
Json join_runs(const std::vector<fs::path>& runs, const fs::path& data, const fs::path& output,
               const ComputeSettings& compute, const World& world);

}  // namespace locusfit
