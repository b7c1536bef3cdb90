#include "sweep/sweep.hpp"

#include <algorithm>

#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "sweep/folds.hpp"
#include "sweep/results.hpp"
#include "sweep/status.hpp"
#include "sweep/supervisor.hpp"

namespace locusfit {
namespace {

/// What a worker takes from this launch and not from each trial.
Values machine_values(const Grid& grid) {
  Values values = grid.machine;
  for (const char* key : {"train.device", "train.memory_mb"}) {
    const Values& trial = grid.trials.front().values;
    if (trial.contains(key)) values[key] = trial.at(key);
  }
  return values;
}

void require_foldable(const Dataset& data, int count) {
  const auto windows = TrainingData::open(data, 0);
  const Folds folds(windows, count);
}

void submit(const Grid& grid, const SweepLaunch& launch, TrialQueue& queue) {
  const std::size_t before = queue.refresh().trials().size();
  queue.submit(grid);
  if (launch.retry_failed) queue.retry_failed();
  if (!is_finished(queue.board())) fs::remove(queue.folder().summary());
  const std::size_t total = queue.board().trials().size();
  log_info("{} trials in {}, {} of them new", total, launch.folder, total - before);
}

}  // namespace

Json run_sweep(const Grid& grid, const Dataset& data, const SweepLaunch& launch,
               const World& world) {
  if (world.size() % launch.ranks_per_trial != 0) {
    throw UsageError(
        fmt::format("{} rank(s) cannot form groups of {}", world.size(), launch.ranks_per_trial),
        "start a multiple of --ranks-per-trial");
  }
  WorkerOrders orders{launch.folder,        data.folder(),  new_worker_name(), "",
                      machine_values(grid), launch.parallel};
  const RunConfig config = parse_config(to_settings(orders.machine));
  const Watchdog watchdog(world.name(), config.stall_seconds);
  std::unique_ptr<TrialQueue> queue;
  world.on_root([&] {
    if (grid.rules.folds > 0) require_foldable(data, grid.rules.folds);
    queue = std::make_unique<TrialQueue>(SweepFolder::create(launch.folder, data));
    submit(grid, launch, *queue);
  });
  world.together([&] {
    if (!queue) queue = std::make_unique<TrialQueue>(SweepFolder(launch.folder));
  });
  if (world.size() > 1) orders.job = world.broadcast(orders.name);

  const auto group = world.group(launch.ranks_per_trial);
  mute_log(!group->is_root());
  const WorkerEnd end =
      group->size() == 1 ? supervise(orders, *group, *queue) : work(orders, *group);
  if (end == WorkerEnd::Failed) {
    throw Error(world.name() + " cannot go on", "put that right, and the same command resumes");
  }
  mute_log(!world.is_root());
  const fs::path signal = stop_file(queue->folder(), orders);
  if (end == WorkerEnd::Stopped && !orders.job.empty()) write_file(signal, "");

  Watchdog::report("waiting for the other ranks to end");
  const std::vector<WorkerEnd> ends = world.gather(std::vector{end});
  world.on_root([&] {
    fs::remove(signal);
    write_results(*queue);
  });
  if (std::ranges::count(ends, WorkerEnd::Finished) == 0) {
    throw Interrupted("stopped with every trial saved; the same command resumes");
  }
  return world.is_root() ? sweep_status(queue->folder(), queue->board()) : Json();
}

}  // namespace locusfit
