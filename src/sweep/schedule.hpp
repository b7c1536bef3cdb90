#pragma once

#include <limits>

#include "sweep/board.hpp"

namespace locusfit {

/// A task that can start, with all that it takes to run it.
struct Assignment {
  std::string task;
  std::string trial;
  Values values;
  int pause_after = std::numeric_limits<int>::max();  // Epochs.
  int fold = 0;
  int folds = 0;  // 0 unless this is a fold.
  bool is_test = false;
  bool is_suspect = false;
  std::size_t claim = 0;
};

/// The paused trials that have earned more epochs, from the lowest rung up.
std::vector<const Trial*> promoted_trials(const Board& board);

/// The task to start next: the longest waiting trial, then a promoted one, and when the whole grid
/// is settled, the finalists' folds and tests. Suspects only if the worker is `idle`.
std::optional<Assignment> next_task(const Board& board, bool idle);

bool is_finished(const Board& board);

}  // namespace locusfit
