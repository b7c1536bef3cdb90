#pragma once

#include "sweep/grid.hpp"
#include "sweep/journal.hpp"

namespace locusfit {

/// What `sweep --dry-run` tells: the trials, their total and their cost. With `data` it times a
/// typical trial for half a second, to put that cost in seconds on this machine.
Json preview_grid(const Grid& grid, const Dataset* data);

/// A table of the trials, and then the totals.
std::string preview_to_text(const Grid& grid, const Json& preview);

}  // namespace locusfit
