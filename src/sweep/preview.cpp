#include "sweep/preview.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/tsv.hpp"
#include "sweep/table.hpp"
#include "train/bench.hpp"
#include "train/training_loop.hpp"

namespace locusfit {
namespace {

/// Half of the grid's work is in cheaper trials.
const Trial& typical_trial(const Grid& grid, double total_cost) {
  std::vector<const Trial*> trials;
  trials.reserve(grid.trials.size());
  for (const Trial& trial : grid.trials) trials.push_back(&trial);
  std::ranges::sort(trials, {}, &Trial::cost);
  double cheaper = 0;
  return **std::ranges::find_if(
      trials, [&](const Trial* trial) { return (cheaper += trial->cost) >= total_cost / 2; });
}

}  // namespace

Json preview_grid(const Grid& grid, const Dataset* data) {
  Json trials = Json::array();
  double cost = 0;
  double cost_to_last_epoch = 0;
  for (const Trial& trial : grid.trials) {
    cost += trial.cost;
    cost_to_last_epoch += trial.cost * parse_config(to_settings(trial.values)).epochs;
    trials.push_back(
        {{"trial", trial.id}, {"settings", trial.values}, {"parameters", trial.parameters}});
    if (!trial.obstacle.empty()) trials.back()["obstacle"] = trial.obstacle;
  }
  // A step costs three passes' worth of multiply-adds, each of two operations.
  Json preview = {{"total", grid.trials.size()}, {"flops_per_window", 6 * cost}};
  if (data != nullptr) {
    const Trial& typical = typical_trial(grid, cost);
    RunConfig config = parse_config(to_settings(typical.values));
    config.compute.threads = 1;
    const ShardSet windows(*data, Split::Train, config.shard_bytes());
    const Plan plan = plan_model(config, windows.schema());
    const auto per_epoch = Loader(plan, windows, {config.augment}).samples_per_epoch();
    const BenchResult speed = bench_training(config, windows, 0.5, World());
    const double seconds = static_cast<double>(per_epoch) / speed.samples_per_s / typical.cost;
    preview["timed_on"] = speed.options.gpu ? "GPU" : "core";
    preview["seconds_per_epoch"] = seconds * cost;
    preview["seconds_at_most"] = seconds * cost_to_last_epoch;
  }
  preview["trials"] = std::move(trials);
  return preview;
}

std::string preview_to_text(const Grid& grid, const Json& preview) {
  const std::vector<std::string> axes = axes_of(grid.trials);
  const auto line = [](std::vector<std::string> cells, const std::string& first,
                       const std::string& parameters, const std::string& note) {
    cells.insert(cells.begin(), first);
    cells.insert(cells.end(), {parameters, note});
    return tsv_line(cells);
  };
  std::string text = line(axes, "trial", "parameters", "obstacle");
  for (const Trial& trial : grid.trials) {
    text +=
        line(axis_cells(trial, axes), trial.id, std::to_string(trial.parameters), trial.obstacle);
  }
  text += fmt::format("\n{} trials\n", grid.trials.size());
  if (grid.rules.folds > 0) {
    text += fmt::format("then {}-fold cross-validation of the best {}\n", grid.rules.folds,
                        std::min<std::size_t>(grid.rules.finalists, grid.trials.size()));
  }
  text += fmt::format("an epoch of every trial costs {:.3g} GFLOP a window",
                      preview["flops_per_window"].get<double>() / 1e9);
  if (!preview.contains("timed_on")) return text + "; give --data for an estimate of the time\n";
  return text + fmt::format(
                    ", or about {} on one {} of this machine\nat most about {}, if no trial "
                    "stops early\n",
                    format_duration(preview["seconds_per_epoch"]),
                    preview["timed_on"].get<std::string>(),
                    format_duration(preview["seconds_at_most"]));
}

}  // namespace locusfit
