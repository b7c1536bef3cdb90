#include "sweep/board.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr int suspect_losses = 8;
constexpr int most_losses = 12;

Values values_of(SweepRules rules) {
  Values values;
  for (const ConfigKey& key : sweep_keys(rules)) values[key.name] = key.get();
  return values;
}

/// JSON has null for what is not finite.
Result read_result(const Json& entry) {
  Result result{entry.at("epochs"), entry.at("best_epoch"), entry.at("seconds")};
  for (const auto& [name, value] : entry.at("figures").items()) {
    if (value.is_number()) result.figures[name] = value;
  }
  for (const Json& merit : entry.at("curve")) {
    result.curve.push_back(merit.is_number() ? merit.get<double>() : worst_merit);
  }
  if (std::ssize(result.curve) != result.epochs) {
    throw std::invalid_argument("its curve does not have a point for each epoch");
  }
  return result;
}

}  // namespace

Json result_entry(const std::string& event, const Result& result) {
  return {{"event", event},
          {"epochs", result.epochs},
          {"best_epoch", result.best_epoch},
          {"seconds", result.seconds},
          {"figures", result.figures},
          {"curve", result.curve}};
}

std::optional<Json> Board::entry_for(const Grid& grid) const {
  if (!trials_.empty() && grid.rules.rank_by != rules_.rank_by) {
    throw Error(fmt::format("this sweep ranks by {}, not {}", rules_.rank_by, grid.rules.rank_by),
                "keep sweep.rank_by, or choose a new folder");
  }
  std::set<std::string_view> listed;
  for (const Trial& trial : trials_) listed.insert(trial.id);
  Json added = Json::array();
  for (const Trial& trial : grid.trials) {
    if (listed.contains(trial.id)) continue;
    added.push_back({{"id", trial.id},
                     {"setting", trial.setting},
                     {"values", trial.values},
                     {"cost", trial.cost},
                     {"parameters", trial.parameters},
                     {"obstacle", trial.obstacle}});
  }
  if (trials_.size() + added.size() > max_trials) {
    throw Error(fmt::format("this sweep would grow to {} trials, and a sweep holds up to {}",
                            trials_.size() + added.size(), max_trials),
                "choose a new folder");
  }
  if (added.empty() && values_of(grid.rules) == values_of(rules_)) return std::nullopt;
  return Json{{"event", "grid"}, {"rules", values_of(grid.rules)}, {"trials", added}};
}

void Board::add_grid(const Json& entry) {
  apply_settings(to_settings(entry.at("rules").get<Values>()), sweep_keys(rules_));
  for (const Json& json : entry.at("trials")) {
    const Trial& trial = trials_.emplace_back(
        Trial{json.at("id"), json.at("setting"), json.at("values").get<Values>(), json.at("cost"),
              json.at("parameters"), json.at("obstacle")});
    if (trial.obstacle.empty()) continue;
    tasks_[trial.id] = {.phase = Phase::Failed, .cause = trial.obstacle};
    failed_.insert(trial.id);
  }
  std::ranges::sort(trials_, std::greater(),
                    [](const Trial& trial) { return std::tie(trial.cost, trial.id); });
  axes_ = axes_of(trials_);
}

void Board::apply(const Json& entry, std::size_t number) {
  if (entry.is_null()) return;
  const std::string event = entry.at("event");
  if (event == "grid") return add_grid(entry);
  const std::string id = entry.at("task");
  TaskState& task = tasks_[id];
  update(event, entry, task);
  task.claim = event == "claimed" ? number : 0;
  running_.erase(id);
  failed_.erase(id);
  if (task.phase == Phase::Running) running_.insert(id);
  if (task.phase == Phase::Failed) failed_.insert(id);
}

void Board::update(const std::string& event, const Json& entry, TaskState& task) const {
  task.phase = Phase::Waiting;
  task.cause = entry.value("cause", "");
  if (event == "claimed") {
    task.phase = Phase::Running;
    task.worker = entry.at("worker");
  } else if (event == "crashed") {
    if (++task.crashes > rules_.retries) task.phase = Phase::Failed;
  } else if (event == "lost") {
    if (++task.losses > most_losses) task.phase = Phase::Failed;
  } else if (event == "failed") {
    task.phase = Phase::Failed;
  } else if (event != "released") {
    task.crashes = task.losses = 0;
    if (event == "cleared") return;
    task.phase = event == "done" ? Phase::Done : Phase::Paused;
    task.result = read_result(entry);
  }
}

const TaskState& Board::operator[](const std::string& task) const {
  static const TaskState untouched;
  const auto found = tasks_.find(task);
  return found == tasks_.end() ? untouched : found->second;
}

std::set<std::string> Board::workers() const {
  std::set<std::string> names;
  for (const std::string& task : running_) names.insert((*this)[task].worker);
  return names;
}

bool Board::is_suspect(const std::string& task) const {
  const TaskState& state = (*this)[task];
  return state.crashes >= std::max(rules_.retries, 1) || state.losses >= suspect_losses;
}

}  // namespace locusfit
