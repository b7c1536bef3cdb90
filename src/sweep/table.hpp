#pragma once

#include "sweep/board.hpp"

namespace locusfit {

/// "pending", "running", "halted", "done" or "failed".
std::string phase_name(Phase phase);

/// A trial's value of each axis; empty where the axis has no effect on it.
std::vector<std::string> axis_cells(const Trial& trial, const std::vector<std::string>& axes);

/// results.tsv: one row for each trial, the best first.
std::string results_table(const Board& board);

}  // namespace locusfit
