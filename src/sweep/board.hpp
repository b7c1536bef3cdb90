#pragma once

#include <set>
#include <unordered_map>

#include "sweep/grid.hpp"
#include "sweep/journal.hpp"
#include "train/figures.hpp"

namespace locusfit {

struct Result {
  int epochs = 0;
  int best_epoch = 0;
  double seconds = 0;
  Figures figures;            // Of the model that was kept.
  std::vector<double> curve;  // Of a trial: each epoch's merit.
};

enum class Phase { Waiting, Running, Paused, Done, Failed };

/// Where one piece of work stands: a trial, one of its folds, or its test.
struct TaskState {
  Phase phase = Phase::Waiting;
  std::size_t claim = 0;  // While it runs: the journal entry that gave it to `worker`.
  std::string worker;
  int crashes = 0;  // Since it last got anywhere.
  int losses = 0;   // Workers that fell silent with it, which is seldom its fault.
  std::string cause;
  Result result;
};

/// A sweep as its journal tells it. Every process that reads the same entries has the same board.
class Board {
 public:
  /// Takes in entry `number` of the journal. docs/sweeps.md lists the kinds of entries.
  void apply(const Json& entry, std::size_t number);

  /// The entry that adds the grid's new trials and sets its rules; none if nothing would change.
  [[nodiscard]] std::optional<Json> entry_for(const Grid& grid) const;

  [[nodiscard]] const SweepRules& rules() const { return rules_; }
  /// The most costly first.
  [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }
  [[nodiscard]] const std::vector<std::string>& axes() const { return axes_; }
  [[nodiscard]] const TaskState& operator[](const std::string& task) const;
  [[nodiscard]] const std::set<std::string>& running() const { return running_; }
  [[nodiscard]] const std::set<std::string>& failed() const { return failed_; }
  /// Those that hold a task.
  [[nodiscard]] std::set<std::string> workers() const;

  /// Whether the task has ended so many workers that its next try must not endanger others.
  [[nodiscard]] bool is_suspect(const std::string& task) const;

 private:
  void add_grid(const Json& entry);
  void update(const std::string& event, const Json& entry, TaskState& task) const;

  SweepRules rules_;
  std::vector<Trial> trials_;
  std::vector<std::string> axes_;
  std::unordered_map<std::string, TaskState> tasks_;
  std::set<std::string> running_;
  std::set<std::string> failed_;
};

/// The entry that gives a task a result: "done", or "paused" at a rung.
Json result_entry(const std::string& event, const Result& result);

}  // namespace locusfit
