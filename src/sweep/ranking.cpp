#include "sweep/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace locusfit {
namespace {

bool has_result(const TaskState& task) {
  return task.phase != Phase::Failed && !task.result.figures.empty();
}

Spread spread_of(const std::vector<const Figures*>& models) {
  Spread spread{.count = static_cast<int>(models.size())};
  std::vector<double> values;
  for (const std::string& name : figure_names()) {
    values.clear();
    for (const Figures* figures : models) {
      if (const auto found = figures->find(name); found != figures->end()) {
        values.push_back(found->second);
      }
    }
    if (values.empty() || values.size() < models.size()) continue;
    double mean = 0;
    double squares = 0;
    for (const double value : values) mean += value / spread.count;
    for (const double value : values) squares += std::pow(value - mean, 2);
    spread.mean[name] = mean;
    if (spread.count > 1) spread.deviation[name] = std::sqrt(squares / (spread.count - 1));
  }
  return spread;
}

Standing standing_of(std::vector<const Trial*> trials, const Board& board) {
  std::ranges::sort(trials, std::greater(), [&](const Trial* trial) {
    const TaskState& task = board[trial->id];
    return std::tuple(has_result(task), merit_of(task.result.figures, board.rules().rank_by),
                      trial->id);
  });
  Standing standing{std::move(trials)};
  std::vector<const Figures*> models;
  for (const Trial* trial : standing.trials) {
    const TaskState& task = board[trial->id];
    if (has_result(task)) models.push_back(&task.result.figures);
    standing.has_failures |= task.phase == Phase::Failed;
  }
  standing.valid = spread_of(models);
  standing.valid_merit = merit_of(standing.valid.mean, board.rules().rank_by);
  return standing;
}

Spread cross_validation(const Trial& trial, const Board& board) {
  std::vector<const Figures*> models;
  for (int fold = 0; fold < board.rules().folds; ++fold) {
    const TaskState& task = board[fold_task(trial, fold, board.rules().folds)];
    if (task.phase != Phase::Done) return {};
    models.push_back(&task.result.figures);
  }
  return spread_of(models);
}

}  // namespace

std::string fold_task(const Trial& trial, int fold, int folds) {
  return fmt::format("{}-fold{}of{}", trial.id, fold + 1, folds);
}

std::string test_task(const Trial& trial, const Board& board) {
  return fmt::format("{}-test{}", trial.id, board[trial.id].result.best_epoch);
}

std::vector<Standing> rank_settings(const Board& board) {
  const std::string& figure = board.rules().rank_by;
  std::map<std::string_view, std::vector<const Trial*>> repeats;
  for (const Trial& trial : board.trials()) repeats[trial.setting].push_back(&trial);
  std::vector<Standing> standings;
  standings.reserve(repeats.size());
  for (auto& [setting, trials] : repeats) {
    standings.push_back(standing_of(std::move(trials), board));
  }
  const auto strength = [&](const Standing& standing) {
    return std::tuple(standing.valid.count > 0, !standing.has_failures,
                      merit_of(standing.folds.mean, figure), standing.valid_merit,
                      std::string_view(standing.best().setting));
  };
  std::ranges::sort(standings, std::greater(), strength);

  auto last = standings.begin();
  for (; last != standings.end() && last - standings.begin() < board.rules().finalists; ++last) {
    if (last->valid.count == 0) break;
    last->is_finalist = true;
    last->folds = cross_validation(last->best(), board);
  }
  std::ranges::sort(standings.begin(), last, std::greater(), strength);
  return standings;
}

}  // namespace locusfit
