#pragma once

#include "sweep/board.hpp"

namespace locusfit {

std::string fold_task(const Trial& trial, int fold, int folds);
/// Names the kept epoch too, so that a halted trial that goes on later is measured again.
std::string test_task(const Trial& trial, const Board& board);

/// The mean and the sample standard deviation of each figure, over some models.
struct Spread {
  int count = 0;
  Figures mean;
  Figures deviation;  // Empty for fewer than two.
};

/// One combination of settings, with its repeats over seeds.
struct Standing {
  std::vector<const Trial*> trials;  // The best first.
  Spread valid;
  double valid_merit = worst_merit;  // Of its mean.
  bool has_failures = false;
  bool is_finalist = false;
  Spread folds;  // Of the best trial's cross-validation, once every fold has a result.

  [[nodiscard]] const Trial& best() const { return *trials.front(); }
};

/// The best first: by mean validation figure, and the finalists among themselves by their
/// cross-validation. Settings with a failed trial follow the others, and those with no result come
/// last. The test split plays no part. Valid until the board changes.
std::vector<Standing> rank_settings(const Board& board);

}  // namespace locusfit
