#include "sweep/results.hpp"

#include "sweep/status.hpp"
#include "sweep/table.hpp"

namespace locusfit {

void write_results(TrialQueue& queue) {
  const SweepFolder& folder = queue.folder();
  const Board& board = queue.refresh();
  const Json status = sweep_status(folder, board);
  write_file(folder.results(), results_table(board));
  if (!status["leaders"].empty()) {
    // Renamed by hand: a StagedPath would follow the old link.
    const StagedPath link(folder.path() / "link");
    const fs::path trial = folder.trial(status["leaders"][0]["trial"]);
    fs::create_symlink(trial.lexically_relative(folder.path()), link.path());
    fs::rename(link.path(), folder.best());
  }
  if (status["finished"] == true) write_file(folder.summary(), json_text(status, 1));
}

}  // namespace locusfit
