#include "sweep/status.hpp"

#include <algorithm>

#include "sweep/ranking.hpp"

namespace locusfit {
namespace {

/// Tasks by where they stand, and the seconds of work that they still need.
struct TaskCounts {
  int done = 0;
  int running = 0;
  int pending = 0;
  int failed = 0;
  double seconds = 0;

  void add(Phase phase, double expected_seconds) {
    if (phase == Phase::Waiting) {
      ++pending;
      seconds += expected_seconds;
    } else if (phase == Phase::Running) {
      ++running;
      seconds += expected_seconds / 2;
    } else {
      ++(phase == Phase::Failed ? failed : done);
    }
  }

  [[nodiscard]] Json to_json() const {
    return {{"total", done + running + pending + failed},
            {"done", done},
            {"running", running},
            {"pending", pending},
            {"failed", failed}};
  }
};

Json spread_to_json(const Spread& spread) {
  return {{"count", spread.count}, {"mean", spread.mean}, {"sd", spread.deviation}};
}

Json leader_to_json(const SweepFolder& folder, const Board& board, const Standing& standing) {
  const Trial& trial = standing.best();
  const Result& result = board[trial.id].result;
  Json json = {{"trial", trial.id},
               {"run", folder.trial(trial.id)},
               {"settings", axis_values(board, trial.values)},
               {"epochs", result.epochs},
               {"valid", result.figures},
               {"repeats", spread_to_json(standing.valid)}};
  if (standing.folds.count > 0) json["cross_validation"] = spread_to_json(standing.folds);
  const Figures& test = board[test_task(trial, board)].result.figures;
  if (!test.empty()) json["test"] = test;
  return json;
}

Json failures_to_json(const Board& board) {
  std::unordered_map<std::string_view, const Trial*> trials;
  for (const Trial& trial : board.trials()) trials[trial.id] = &trial;
  Json failures = Json::array();
  for (const std::string& task : board.failed()) {
    const auto trial = trials.find(task.substr(0, task.find('-')));
    if (trial == trials.end()) continue;
    failures.push_back({{"task", task},
                        {"settings", axis_values(board, trial->second->values)},
                        {"cause", board[task].cause}});
  }
  return failures;
}

std::set<std::string> live_workers(const SweepFolder& folder, const Board& board) {
  const LeaseWatch leases(folder.workers());
  std::set<std::string> workers = board.workers();
  std::erase_if(workers, [&](const std::string& name) {
    return leases.seems_expired(name, board.rules().lease_seconds);
  });
  return workers;
}

}  // namespace

Json axis_values(const Board& board, const Values& values) {
  Json json = Json::object();
  for (const std::string& key : board.axes()) {
    if (values.contains(key)) json[key] = values.at(key);
  }
  return json;
}

Json sweep_status(const SweepFolder& folder, const Board& board) {
  const SweepRules& rules = board.rules();
  const std::set<std::string> workers = live_workers(folder, board);
  const auto phase_of = [&](const std::string& task) {
    const bool orphan =
        board[task].phase == Phase::Running && !workers.contains(board[task].worker);
    return orphan ? Phase::Waiting : board[task].phase;
  };

  double seconds = 0;
  double cost = 0;
  std::int64_t epochs = 0;
  for (const Trial& trial : board.trials()) {
    const Result& result = board[trial.id].result;
    seconds += result.seconds;
    epochs += result.epochs;
    if (result.epochs > 0) cost += trial.cost;
  }
  TaskCounts trials;
  int halted = 0;
  std::vector<const Trial*> promoted = promoted_trials(board);
  std::ranges::sort(promoted);
  for (const Trial& trial : board.trials()) {
    const Phase phase =
        std::ranges::binary_search(promoted, &trial) ? Phase::Waiting : phase_of(trial.id);
    const double so_far = board[trial.id].result.seconds;
    trials.add(phase, so_far > 0 ? so_far * (rules.growth - 1) : trial.cost * seconds / cost);
    halted += phase == Phase::Paused ? 1 : 0;
  }

  TaskCounts folds;
  Json leaders = Json::array();
  for (const Standing& standing : rank_settings(board)) {
    if (!standing.is_finalist) break;
    leaders.push_back(leader_to_json(folder, board, standing));
    for (int fold = 0; fold < rules.folds; ++fold) {
      folds.add(phase_of(fold_task(standing.best(), fold, rules.folds)),
                board[standing.best().id].result.seconds);
    }
  }

  const int running = trials.running + folds.running;
  Json status = {{"finished", is_finished(board)},
                 {"trials", trials.to_json()},
                 {"halted", halted},
                 {"folds", folds.to_json()},
                 {"workers", workers.size()},
                 {"epochs", epochs},
                 {"seconds", seconds},
                 {"seconds_left", nullptr},
                 {"rank_by", rules.rank_by},
                 {"leaders", leaders},
                 {"failures", failures_to_json(board)}};
  if (running > 0 && cost > 0) status["seconds_left"] = (trials.seconds + folds.seconds) / running;
  return status;
}

}  // namespace locusfit
