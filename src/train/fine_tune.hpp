#pragma once

#include <span>

#include "model/plan.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// Overwrites `parameters` with the best weights of another run.
///
/// The layers must have the same sizes, but for the last, which stays as it is if it differs.
/// Tracks are matched by name and rescaled, and a new track starts at zero, so that the model
/// starts out computing what the other one did.
void adopt_weights(const fs::path& run, const Plan& plan, const Schema& schema,
                   std::span<float> parameters);

}  // namespace locusfit
