#pragma once

#include "sweep/queue.hpp"

namespace locusfit {

/// Writes results.tsv and the link to the best trial, and then summary.json if all is finished.
void write_results(TrialQueue& queue);

}  // namespace locusfit
