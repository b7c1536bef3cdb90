#include "sweep/status.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "sweep/ranking.hpp"
#include "sweep/table.hpp"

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
    ++(phase == Phase::Waiting   ? pending
       : phase == Phase::Running ? running
       : phase == Phase::Failed  ? failed
                                 : done);
    if (phase == Phase::Waiting) seconds += expected_seconds;
    if (phase == Phase::Running) seconds += expected_seconds / 2;
  }

  [[nodiscard]] Json to_json() const {
    return {{"total", done + running + pending + failed},
            {"done", done},
            {"running", running},
            {"pending", pending},
            {"failed", failed}};
  }
};

Json axis_values(const Board& board, const Values& values) {
  Json json = Json::object();
  for (const std::string& key : board.axes()) {
    if (values.contains(key)) json[key] = values.at(key);
  }
  return json;
}

/// "architecture=1layerCNN kernels=16".
std::string label_of(const Json& values) {
  std::vector<std::string> words;
  for (const auto& [key, value] : values.items()) {
    words.push_back(key.substr(key.find('.') + 1) + '=' + value.get<std::string>());
  }
  return fmt::format("{}", fmt::join(words, " "));
}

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

std::string figure_text(const Json& figures, const std::string& name) {
  return figures.contains(name) ? fmt::format("{:.4f}", figures[name].get<double>()) : "-";
}

std::string spread_text(const Json& spread, const std::string& name) {
  if (spread.is_null()) return "-";
  const std::string mean = figure_text(spread["mean"], name);
  return spread["count"] == 1 ? mean : mean + " +- " + figure_text(spread["sd"], name);
}

std::string tally_text(const Json& tally, std::string_view what) {
  return fmt::format("{} {}: {} done, {} running, {} pending, {} failed\n", tally["total"].dump(),
                     what, tally["done"].dump(), tally["running"].dump(), tally["pending"].dump(),
                     tally["failed"].dump());
}

}  // namespace

Json sweep_status(const SweepFolder& folder, const Board& board) {
  const SweepRules& rules = board.rules();
  const LeaseWatch leases(folder.workers());
  std::set<std::string> workers;
  for (const std::string& task : board.running()) workers.insert(board[task].worker);
  std::erase_if(workers, [&](const std::string& name) {
    return leases.seems_expired(name, rules.lease_seconds);
  });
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
  const std::vector<const Trial*> promoted = promoted_trials(board);
  for (const Trial& trial : board.trials()) {
    const Phase phase =
        std::ranges::count(promoted, &trial) > 0 ? Phase::Waiting : phase_of(trial.id);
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
  Json failures = Json::array();
  for (const std::string& task : board.failed()) {
    const auto trial =
        std::ranges::find(board.trials(), task.substr(0, task.find('-')), &Trial::id);
    if (trial == board.trials().end()) continue;
    failures.push_back({{"task", task},
                        {"settings", axis_values(board, trial->values)},
                        {"cause", board[task].cause}});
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
                 {"failures", failures}};
  if (running > 0 && cost > 0) status["seconds_left"] = (trials.seconds + folds.seconds) / running;
  return status;
}

std::string status_to_text(const Json& status) {
  std::string text = tally_text(status["trials"], "trials");
  if (status["halted"] > 0) text += status["halted"].dump() + " of them were halted early\n";
  if (status["folds"]["total"] > 0) text += tally_text(status["folds"], "folds");
  text += fmt::format("{} epochs in {} of training; ", status["epochs"].dump(),
                      format_duration(status["seconds"]));
  if (status["finished"] == true) {
    text += "finished\n";
  } else if (status["workers"] == 0) {
    text += "no worker is at work: repeat the sweep's command to resume\n";
  } else {
    const Json& left = status["seconds_left"];
    text += fmt::format("{} worker(s), {} left\n", status["workers"].dump(),
                        left.is_null() ? "an unknown time" : "about " + format_duration(left));
  }

  const std::string figure = status["rank_by"];
  constexpr const char* row = "{:<14}{:<18}{:<18}{:<8}{}\n";
  if (!status["leaders"].empty()) {
    text += fmt::format("\nLeaders by {}\n", figure);
    text += fmt::format(row, "trial", "validation", "cross-validation", "test", "settings");
  }
  for (const Json& leader : status["leaders"]) {
    text += fmt::format(
        row, leader["trial"].get<std::string>(), spread_text(leader["repeats"], figure),
        spread_text(leader.value("cross_validation", Json()), figure),
        figure_text(leader.value("test", Json()), figure), label_of(leader["settings"]));
  }

  constexpr std::size_t most_shown = 10;
  const Json& failures = status["failures"];
  if (!failures.empty()) text += "\nFailures\n";
  for (std::size_t index = 0; index < std::min(failures.size(), most_shown); ++index) {
    const Json& failure = failures[index];
    text += fmt::format("{}  {}\n  {}\n", failure["task"].get<std::string>(),
                        label_of(failure["settings"]), failure["cause"].get<std::string>());
  }
  if (failures.size() > most_shown) {
    text += fmt::format("and {} more; `status --json` lists all\n", failures.size() - most_shown);
  }
  return text;
}

std::string progress_line(const Board& board, const Assignment& assignment) {
  const TaskState& task = board[assignment.task];
  const std::string& figure = board.rules().rank_by;
  std::string outcome = fmt::format("{} {}", figure, figure_text(task.result.figures, figure));
  if (!assignment.is_test) outcome += fmt::format(" after {} epochs", task.result.epochs);
  if (task.phase == Phase::Waiting || task.phase == Phase::Running) outcome = "to be continued";
  if (task.phase == Phase::Failed) outcome = "failed";
  if (!task.cause.empty()) outcome += ": " + task.cause;
  return fmt::format("{}  {}  {}", assignment.task, label_of(axis_values(board, assignment.values)),
                     outcome);
}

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
  if (status["finished"] == true) write_file(folder.summary(), to_text(status, 1));
}

}  // namespace locusfit
