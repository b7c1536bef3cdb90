#include "sweep/status_text.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "sweep/status.hpp"

namespace locusfit {
namespace {

/// "architecture=1layerCNN kernels=16".
std::string label_of(const Json& values) {
  std::vector<std::string> words;
  for (const auto& [key, value] : values.items()) {
    words.push_back(key.substr(key.find('.') + 1) + '=' + value.get<std::string>());
  }
  return fmt::format("{}", fmt::join(words, " "));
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

}  // namespace locusfit
