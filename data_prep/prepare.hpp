#pragma once

#include "comm/world.hpp"
#include "data_prep/config.hpp"

namespace locusfit {

/// Makes the data set `config.output`, which appears whole or not at all. Collective; all ranks
/// must be able to reach the folder that holds it.
void prepare(const PrepareConfig& config, const World& world);

}  // namespace locusfit
