#include "sweep/sweep.hpp"

#include <iostream>

#include "cli/model_options.hpp"
#include "core/error.hpp"
#include "sweep/preview.hpp"
#include "sweep/status_text.hpp"
#include "sweep/supervisor.hpp"
#include "train/stop_signals.hpp"

namespace locusfit {

void sweep_command(const Arguments& arguments) {
  if (const auto& words = arguments.words; !words.empty() && words.front() == worker_option) {
    catch_stop_signals();
    std::exit(static_cast<int>(work_supervised({words.begin() + 1, words.end()})));
  }
  CommandLine line(
      "sweep -c CONFIG --data DATA -o SWEEP [--dry-run] [--section.key=a,b,c ...]",
      "Trains every combination of the values that commas part, and ranks them. The same\n"
      "command, from any node or under mpirun, joins or resumes it; more values widen it.",
      "locusfit sweep -c tad-paper --data data -o sweep --model.kernels=16,32 --train.seed=1,2,3");
  std::string data;
  SweepLaunch launch;
  auto add = line.options();
  add("data", po::value(&data)->value_name("DATA"), "a folder from `prepare`");
  add("output,o", po::value(&launch.folder)->value_name("SWEEP"), "the sweep's folder");
  add("dry-run", "list the trials and estimate their cost; write nothing");
  add("parallel", po::value(&launch.parallel)->value_name("N"),
      "trials at a time on each rank; by default one a core, and up to 4 a GPU");
  add("ranks-per-trial", po::value(&launch.ranks_per_trial)->value_name("N"),
      "ranks that train each trial together (1)");
  add("retry-failed", po::bool_switch(&launch.retry_failed), "give failed trials their tries anew");
  add("json", "print one JSON object");
  SweepRules rules;
  const ConfigOptions options(line, sweep_keys(rules));
  if (!line.parse(arguments)) return;
  const bool dry_run = line.given("dry-run");
  if (!dry_run && (data.empty() || launch.folder.empty())) line.reject("give --data and -o");
  if (launch.ranks_per_trial < 1) line.reject("--ranks-per-trial is at least 1");
  if (line.given("parallel") && (launch.parallel < 1 || launch.parallel > 1024)) {
    line.reject("--parallel is from 1 to 1024");
  }
  if (launch.parallel > 1 && launch.ranks_per_trial > 1) {
    line.reject("a group of ranks runs one trial at a time, so it takes no --parallel");
  }

  if (!dry_run) catch_stop_signals();
  const auto dataset = data.empty() ? nullptr : std::make_unique<Dataset>(data);
  const Grid grid =
      expand_grid(options.settings(), dataset ? std::optional(dataset->schema()) : std::nullopt);
  const World& world = World::launched();
  if (dry_run) {
    if (!world.is_root()) return;
    const Json preview = preview_grid(grid, dataset.get());
    if (line.given("json")) return print_json(preview);
    std::cout << preview_to_text(grid, preview);
    return;
  }

  const Json status = run_sweep(grid, *dataset, launch, world);
  world.on_root([&] {
    std::cout << (line.given("json") ? json_text(status, 2) : status_to_text(status));
    if (status["leaders"].empty()) throw Error("every trial failed", "see the causes above");
  });
}

}  // namespace locusfit
