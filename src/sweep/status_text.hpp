#pragma once

#include "sweep/schedule.hpp"

namespace locusfit {

/// A `sweep_status` for people.
std::string status_to_text(const Json& status);

/// For the log: what became of a task.
std::string progress_line(const Board& board, const Assignment& assignment);

}  // namespace locusfit
