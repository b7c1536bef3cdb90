#pragma once

#include "core/error.hpp"
#include "core/log.hpp"
#include "sweep/queue.hpp"
#include "sweep/ranking.hpp"

namespace locusfit {

inline bool is_sweep(const fs::path& folder) { return fs::exists(folder / "sweep.json"); }

/// The folders of up to `count` finished trials: those of the best setting first, and among its
/// seeds the best first. Throws an InputError if none has finished.
inline std::vector<fs::path> best_runs(const fs::path& sweep, std::size_t count) {
  TrialQueue queue{SweepFolder(sweep)};
  const Board& board = queue.refresh();
  std::vector<fs::path> runs;
  for (const Standing& standing : rank_settings(board)) {
    for (const Trial* trial : standing.trials) {
      if (runs.size() == count) return runs;
      if (board[trial->id].phase == Phase::Done) runs.push_back(queue.folder().trial(trial->id));
    }
  }
  if (runs.empty()) throw InputError(sweep, "has no finished trial", "let the sweep run on");
  if (runs.size() < count) log_info("{} has only {} finished trials", sweep.string(), runs.size());
  return runs;
}

}  // namespace locusfit
