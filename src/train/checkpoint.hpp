#pragma once

#include <vector>

#include "engine/engine.hpp"
#include "metrics/metrics.hpp"
#include "store/model_file.hpp"

namespace locusfit {

/// One finished epoch. Validation figures are per base where the model scores bases.
struct EpochRecord {
  double train_loss = 0;
  double valid_loss = 0;
  Metrics valid;
  double window_auc = 0;
  double seconds = 0;
};

/// Where a run stands. Nothing in it depends on the number of ranks.
struct Progress {
  std::vector<EpochRecord> epochs;
  int best_epoch = 0;  // Counted from 1; 0 before the first ends.

  // Of the epoch under way.
  std::size_t step = 0;
  double loss_sum = 0;
  double seconds = 0;

  [[nodiscard]] int finished_epochs() const { return static_cast<int>(epochs.size()); }
  [[nodiscard]] const EpochRecord& best() const { return epochs.at(best_epoch - 1); }
};

/// All that resuming needs, in one file, so that no kill can leave its parts out of step.
struct Checkpoint {
  Progress progress;
  ModelState state;
  SavedModel best;  // Before the first epoch ends, the initial model.
};

/// Atomic.
void write_checkpoint(const fs::path& path, const Progress& progress, const ModelState& state,
                      const SavedModel& best);

Checkpoint read_checkpoint(const fs::path& path);

}  // namespace locusfit
