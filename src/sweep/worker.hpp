#pragma once

#include "sweep/grid.hpp"
#include "sweep/sweep_folder.hpp"

namespace locusfit {

/// All that a worker needs to know, so that another process can be told it.
struct WorkerOrders {
  std::string sweep;  // Folders.
  std::string data;
  std::string name;
  std::string job;  // Shared by the ranks of one launch, which stop together; empty for one rank.
  Values machine;
  int parallel = 0;  // Trials at a time; 0 chooses.
};

/// How a worker ends, as its process's exit status.
enum class WorkerEnd {
  Finished = 0,
  Failed = 1,    // For a reason that it has printed, and that no trial is to blame for.
  Crashed = 70,  // A trial has left the process, or its GPU, in an unknown state.
  Stopped = 75
};

/// Runs the sweep's tasks until none is left, here or with any other worker, or a signal asks to
/// stop. A single rank runs several at a time; several ranks run each together. Throws on a fault
/// of the machine, such as a full disk. Collective.
WorkerEnd work(const WorkerOrders& orders, const World& world);

/// While this file exists, the workers of the job stop.
fs::path stop_file(const SweepFolder& folder, const WorkerOrders& orders);

}  // namespace locusfit
