#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "report/sections.hpp"
#include "sweep/ranking.hpp"
#include "sweep/table.hpp"

namespace locusfit {
namespace {

const std::string architecture_key = "model.architecture";
const std::vector<std::string> paper_figures = {"auc",       "accuracy", "mcc",
                                                "precision", "recall",   "f1"};

double figure(const Figures& figures, const std::string& name) {
  return figures.contains(name) ? figures.at(name) : std::numeric_limits<double>::quiet_NaN();
}

std::string short_name(const std::string& key) {
  std::string name = key.substr(key.find('.') + 1);
  std::ranges::replace(name, '_', ' ');
  return name;
}

/// Numbers by value. Architectures by family, which follows their depth in the name.
std::pair<std::string, double> sort_key(const std::string& value) {
  char* rest = nullptr;
  const double number = std::strtod(value.c_str(), &rest);
  if (std::isnan(number)) return {value, 0};
  return {*rest == ' ' ? "" : rest, number};
}

/// The trials with a result, by their value of one key.
struct Groups {
  std::vector<std::string> names;
  std::vector<std::vector<const Figures*>> figures;  // The best ranked first.
};

Groups group_by(const std::string& key, const Board& board,
                const std::vector<Standing>& standings) {
  std::map<std::pair<std::pair<std::string, double>, std::string>, std::vector<const Figures*>>
      sorted;
  for (const Standing& standing : standings) {
    for (const Trial* trial : standing.trials) {
      const TaskState& task = board[trial->id];
      if (task.phase == Phase::Failed || task.result.figures.empty()) continue;
      if (!trial->values.contains(key)) continue;
      const std::string& value = trial->values.at(key);
      sorted[{sort_key(value), value}].push_back(&task.result.figures);
    }
  }
  Groups groups;
  for (auto& [order, figures] : sorted) {
    groups.names.push_back(order.second);
    groups.figures.push_back(std::move(figures));
  }
  return groups;
}

Plot box_plot(const Groups& groups, const std::string& name, const std::string& title,
              bool sideways) {
  std::vector<std::vector<double>> boxes;
  std::vector<double> all;
  for (const auto& group : groups.figures) {
    std::vector<double>& box = boxes.emplace_back();
    for (const Figures* figures : group) box.push_back(all.emplace_back(figure(*figures, name)));
  }
  const Axis values = Axis::spanning(sideways ? "" : figure_title(name), all);
  const Axis names = Axis::categories(groups.names);
  Plot plot(title, sideways ? values : names, sideways ? names : values);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    plot.box(static_cast<double>(i), boxes[i], network_colour);
  }
  return plot;
}

Plot best_bars(const Groups& groups) {
  Plot plot("Each architecture's best trial", Axis::categories(groups.names),
            Axis::unit("On validation"), groups.names.size() > 4 ? Width::Full : Width::Half);
  const double thickness = 0.8 / static_cast<double>(paper_figures.size());
  for (std::size_t i = 0; i < paper_figures.size(); ++i) {
    plot.add_to_legend(figure_title(paper_figures[i]), palette.at(i));
    const double offset = (static_cast<double>(i) + 0.5) * thickness - 0.4;
    for (std::size_t place = 0; place < groups.names.size(); ++place) {
      plot.bar(static_cast<double>(place) + offset,
               figure(*groups.figures[place][0], paper_figures[i]), palette.at(i), thickness);
    }
  }
  return plot;
}

Row leading_headings(const Board& board) {
  Row headings = {"Rank", "Trial"};
  for (const std::string& key : board.axes()) headings.emplace_back(short_name(key));
  return headings;
}

Row leading_cells(const Board& board, std::size_t rank, const Trial& trial) {
  Row row = {board[trial.id].result.epochs > 0 ? std::to_string(rank) : "", trial.id};
  for (const std::string& value : axis_cells(trial, board.axes())) row.emplace_back(value);
  return row;
}

Html spread_cell(const Spread& spread, const std::string& name) {
  const std::string mean = decimal(figure(spread.mean, name));
  if (!spread.deviation.contains(name)) return mean;
  return html("{} <small>± {}</small>", mean, decimal(spread.deviation.at(name)));
}

/// One column for each finalist.
Html finalist_table(const Board& board, const std::vector<Standing>& standings) {
  const std::string& rank_by = board.rules().rank_by;
  const auto folded = board.rules().folds > 0 ? paper_figures : std::vector<std::string>();
  Row names = leading_headings(board);
  names.emplace_back(figure_title(rank_by) + " on validation");
  for (const std::string& name : folded)
    names.emplace_back(figure_title(name) + " in cross-validation");
  names.emplace_back(figure_title(rank_by) + " on the test split");
  std::vector<Row> rows(names.size());
  const auto add_column = [&](const Row& cells) {
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(cells[i]);
  };
  add_column(names);
  for (const Standing& standing : standings) {
    if (!standing.is_finalist) break;
    Row cells = leading_cells(board, rows[0].size(), standing.best());
    cells.push_back(spread_cell(standing.valid, rank_by));
    for (const std::string& name : folded) cells.push_back(spread_cell(standing.folds, name));
    const Result& test = board[test_task(standing.best(), board)].result;
    cells.emplace_back(decimal(figure(test.figures, rank_by)));
    add_column(cells);
  }
  return table(rows[0], {rows.begin() + 1, rows.end()});
}

Html trial_table(const Board& board, const std::vector<Standing>& standings) {
  Row headings = leading_headings(board);
  for (const std::string& name : figure_names()) headings.emplace_back(figure_title(name));
  headings.insert(headings.end(), {"Parameters", "Epochs", "Seconds", "State"});
  std::vector<Row> rows;
  for (std::size_t rank = 0; const Standing& standing : standings) {
    ++rank;
    for (const Trial* trial : standing.trials) {
      const TaskState& task = board[trial->id];
      const bool failed = task.phase == Phase::Failed;
      const Result result = failed ? Result() : task.result;
      Row& row = rows.emplace_back(leading_cells(board, rank, *trial));
      for (const std::string& name : figure_names()) {
        row.emplace_back(decimal(figure(result.figures, name)));
      }
      row.insert(row.end(), {grouped(trial->parameters), std::to_string(result.epochs),
                             fmt::format("{:.1f}", result.seconds),
                             phase_name(task.phase) + (failed ? ": " + task.cause : "")});
    }
  }
  return table(headings, rows, /*sortable=*/true);
}

Html tally_of_trials(const Board& board) {
  std::map<Phase, std::size_t> counts;
  for (const Trial& trial : board.trials()) ++counts[board[trial.id].phase];
  Html text;
  for (const auto& [phase, count] : counts) {
    text += html("{}{} {}", text.source().empty() ? "" : ", ", grouped(count), phase_name(phase));
  }
  return text;
}

}  // namespace

void add_sweep(Page& page, const Board& board) {
  const std::vector<Standing> standings = rank_settings(board);
  const std::string& rank_by = board.rules().rank_by;
  page.begin_section("Sweep");
  page.add(
      html("<p>Trials: {}. They are ranked by {} on validation{}. The other sections show the "
           "first. A ± is a standard deviation, over seeds or folds.</p>\n",
           tally_of_trials(board), figure_title(rank_by),
           board.rules().folds > 0
               ? fmt::format(", and the finalists by {}-fold cross-validation", board.rules().folds)
               : ""));
  page.add(finalist_table(board, standings));

  const Groups architectures = group_by(architecture_key, board, standings);
  page.add_heading("Architectures");
  for (const std::string& name : paper_figures) {
    page.add_figure("architectures-" + name,
                    box_plot(architectures, name, figure_title(name), true));
  }
  page.add_figure("architectures-best", best_bars(architectures));

  std::vector<std::string> keys = board.axes();
  std::erase(keys, architecture_key);
  if (!keys.empty()) page.add_heading("The effect of each hyperparameter");
  for (const std::string& key : keys) {
    page.add_figure("effect-" + key,
                    box_plot(group_by(key, board, standings), rank_by, key, false));
  }
  page.add_note(
      "Figures are on validation. A box holds the middle half of the trials, with a bar at their "
      "median; whiskers reach up to 1.5 boxes further. Halted trials count with what they "
      "reached.");
  page.add_heading("All trials");
  page.add(trial_table(board, standings));
}

}  // namespace locusfit
