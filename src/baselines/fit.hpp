#pragma once

#include "baselines/models.hpp"
#include "baselines/results.hpp"

namespace locusfit {

/// Throws, at once, whatever `fit_baselines` would refuse.
void require_fittable(std::span<const Dataset> data_sets, Split split,
                      const BaselineConfig& config);

/// Tunes each model by cross-validation within the training split, fits it to that split with the
/// best setting, and scores the windows of `split`. The result does not depend on the threads.
///
/// `earlier` sets that were made in the same way keep their models, and only get those they lack.
std::vector<BaselineSet> fit_baselines(std::span<const Dataset> data_sets, Split split,
                                       const BaselineConfig& config,
                                       std::vector<BaselineSet> earlier, ThreadPool& pool);

}  // namespace locusfit
