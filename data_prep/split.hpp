#pragma once

#include "data_prep/windows.hpp"

namespace locusfit {

/// Gives every window its split, its group and the shifts that it may take, so that no window,
/// however shifted, overlaps or copies a window of another group. A group lies in one split.
/// Removes the windows for which named chromosomes leave no such choice. Collective.
void assign_splits(const SplitConfig& config, std::uint64_t seed, const Team& team, WindowSet& set);

}  // namespace locusfit
