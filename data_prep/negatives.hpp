#pragma once

#include "data_prep/windows.hpp"

namespace locusfit {

/// Adds negatives to a set of positives. They lie wholly within `room`, hold no unknown base and
/// do not overlap each other. Each is drawn for one positive: of the same GC content unless that
/// is turned off, and from the same chromosome where it has one to offer. Collective.
void draw_negatives(const PrepareConfig& config, const IntervalSet& room, const Team& team,
                    WindowSet& set);

}  // namespace locusfit
