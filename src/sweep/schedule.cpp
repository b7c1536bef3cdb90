#include "sweep/schedule.hpp"

#include <algorithm>

#include "sweep/ranking.hpp"

namespace locusfit {
namespace {

/// The first rung above that many epochs.
int next_rung(const SweepRules& rules, int epochs) {
  if (!rules.halving) return std::numeric_limits<int>::max();
  int rung = rules.first_rung;
  while (rung <= epochs) rung *= rules.growth;
  return rung;
}

/// The best so far, since one epoch's figure is noisy.
double merit_at(const Result& result, int rung) {
  const auto epochs = std::min<std::ptrdiff_t>(rung, std::ssize(result.curve));
  return *std::max_element(result.curve.begin(), result.curve.begin() + epochs);
}

/// Adds those that wait at `rung` and are among the best of all that have come this far. A trial
/// that ended on its way there counts too. While more may come, the share is rounded down.
void promote(const Board& board, int below, int rung, bool more_to_come,
             std::vector<const Trial*>& promoted) {
  std::vector<std::pair<double, const Trial*>> field;
  for (const Trial& trial : board.trials()) {
    const TaskState& task = board[trial.id];
    const int epochs = task.result.epochs;
    if (task.phase == Phase::Failed) continue;
    if (epochs >= rung || (epochs > below && task.phase == Phase::Done)) {
      field.emplace_back(-merit_at(task.result, rung), &trial);
    } else if (task.phase == Phase::Waiting || task.phase == Phase::Running) {
      more_to_come = true;
    }
  }
  const std::size_t reduction = board.rules().reduction;
  std::ranges::sort(field);
  field.resize((field.size() + (more_to_come ? 0 : reduction - 1)) / reduction);
  const std::size_t first = promoted.size();
  for (const auto& [merit, trial] : field) {
    const TaskState& task = board[trial->id];
    if (task.phase == Phase::Paused && task.result.epochs < rung * board.rules().growth) {
      promoted.push_back(trial);
    }
  }
  std::sort(promoted.begin() + first, promoted.end());  // The board's order: longest first.
}

std::vector<Assignment> final_tasks(const Board& board) {
  const int folds = board.rules().folds;
  std::vector<const Trial*> finalists;
  for (const Standing& standing : rank_settings(board)) {
    if (standing.is_finalist) finalists.push_back(&standing.best());
  }
  std::ranges::sort(finalists);
  std::vector<Assignment> tasks;
  for (const Trial* trial : finalists) {
    for (int fold = 0; fold < folds; ++fold) {
      tasks.push_back({.task = fold_task(*trial, fold, folds),
                       .trial = trial->id,
                       .values = trial->values,
                       .fold = fold,
                       .folds = folds});
    }
  }
  for (const Trial* trial : finalists) {
    tasks.push_back({.task = test_task(*trial, board),
                     .trial = trial->id,
                     .values = trial->values,
                     .is_test = true});
  }
  return tasks;
}

}  // namespace

std::vector<const Trial*> promoted_trials(const Board& board) {
  std::vector<const Trial*> promoted;
  int deepest = 0;
  for (const Trial& trial : board.trials()) {
    const TaskState& task = board[trial.id];
    if (task.phase != Phase::Paused) continue;
    deepest = std::max(deepest, task.result.epochs);
    // One that other rules paused below the first rung goes on too.
    if (task.result.epochs < next_rung(board.rules(), 0)) promoted.push_back(&trial);
  }
  for (int below = 0, rung = next_rung(board.rules(), 0); rung <= deepest;
       below = std::exchange(rung, next_rung(board.rules(), rung))) {
    promote(board, below, rung, !promoted.empty(), promoted);
  }
  return promoted;
}

std::optional<Assignment> next_task(const Board& board, bool idle) {
  bool is_settled = true;
  const auto may_start = [&](const std::string& task) { return idle || !board.is_suspect(task); };
  const auto assign = [&](const Trial& trial) {
    return Assignment{trial.id, trial.id, trial.values,
                      next_rung(board.rules(), board[trial.id].result.epochs)};
  };
  for (const Trial& trial : board.trials()) {
    const Phase phase = board[trial.id].phase;
    if (phase == Phase::Waiting && may_start(trial.id)) return assign(trial);
    is_settled &= phase != Phase::Waiting && phase != Phase::Running;
  }
  if (const auto promoted = promoted_trials(board); !promoted.empty()) {
    return assign(*promoted.front());
  }
  if (!is_settled) return std::nullopt;
  for (Assignment& next : final_tasks(board)) {
    if (board[next.task].phase == Phase::Waiting && may_start(next.task)) return std::move(next);
  }
  return std::nullopt;
}

bool is_finished(const Board& board) {
  return !board.trials().empty() && board.running().empty() && !next_task(board, true);
}

}  // namespace locusfit
