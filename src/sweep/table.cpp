#include "sweep/table.hpp"

#include <array>

#include "core/tsv.hpp"
#include "sweep/ranking.hpp"

namespace locusfit {
namespace {

using Cells = std::vector<std::string>;

void append(Cells& cells, const Cells& more) {
  cells.insert(cells.end(), more.begin(), more.end());
}

std::string cell(const Figures& figures, const std::string& name) {
  return figures.contains(name) ? fmt::format("{:.6g}", figures.at(name)) : "";
}

Cells header(const Board& board) {
  Cells cells = {"rank", "trial", "state"};
  append(cells, board.axes());
  append(cells, {"parameters", "epochs", "best_epoch", "seconds"});
  for (const std::string& name : figure_names()) cells.push_back("valid_" + name);
  append(cells, {"repeats", "repeats_mean", "repeats_sd"});
  for (const std::string& name : figure_names()) {
    append(cells, {"cv_" + name + "_mean", "cv_" + name + "_sd"});
  }
  for (const std::string& name : figure_names()) cells.push_back("test_" + name);
  cells.emplace_back("cause");
  return cells;
}

Cells row(const Board& board, int rank, const Standing& standing, const Trial& trial) {
  const TaskState& task = board[trial.id];
  const Result result = task.phase == Phase::Failed ? Result() : task.result;
  const bool is_finalist = standing.is_finalist && &trial == &standing.best();
  const Spread folds = is_finalist ? standing.folds : Spread();
  const Figures test = is_finalist ? board[test_task(trial, board)].result.figures : Figures();
  const std::string& rank_by = board.rules().rank_by;

  Cells cells = {result.epochs > 0 ? std::to_string(rank) : "", trial.id, phase_name(task.phase)};
  append(cells, axis_cells(trial, board.axes()));
  append(cells, {std::to_string(trial.parameters), std::to_string(result.epochs),
                 std::to_string(result.best_epoch), fmt::format("{:.2f}", result.seconds)});
  for (const std::string& name : figure_names()) cells.push_back(cell(result.figures, name));
  append(cells, {std::to_string(standing.valid.count), cell(standing.valid.mean, rank_by),
                 cell(standing.valid.deviation, rank_by)});
  for (const std::string& name : figure_names()) {
    append(cells, {cell(folds.mean, name), cell(folds.deviation, name)});
  }
  for (const std::string& name : figure_names()) cells.push_back(cell(test, name));
  cells.push_back(task.phase == Phase::Failed ? task.cause : "");
  return cells;
}

}  // namespace

std::string phase_name(Phase phase) {
  constexpr std::array names = {"pending", "running", "halted", "done", "failed"};
  return names.at(static_cast<std::size_t>(phase));
}

Cells axis_cells(const Trial& trial, const Cells& axes) {
  Cells cells;
  for (const std::string& key : axes) {
    cells.push_back(trial.values.contains(key) ? trial.values.at(key) : "");
  }
  return cells;
}

std::string results_table(const Board& board) {
  std::string table = tsv_line(header(board));
  for (int rank = 0; const Standing& standing : rank_settings(board)) {
    ++rank;
    for (const Trial* trial : standing.trials) {
      table += tsv_line(row(board, rank, standing, *trial));
    }
  }
  return table;
}

}  // namespace locusfit
