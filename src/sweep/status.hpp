#pragma once

#include "sweep/queue.hpp"

namespace locusfit {

/// Progress, time left, the leaders and the failures: what `status --json` prints.
Json sweep_status(const SweepFolder& folder, const Board& board);

/// The same for people.
std::string status_to_text(const Json& status);

/// For the log: what became of a task.
std::string progress_line(const Board& board, const Assignment& assignment);

/// Writes results.tsv and the link to the best trial, and then summary.json if all is finished.
void write_results(TrialQueue& queue);

}  // namespace locusfit
