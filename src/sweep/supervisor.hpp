#pragma once

#include "sweep/queue.hpp"
#include "sweep/worker.hpp"

namespace locusfit {

/// The first argument of `locusfit sweep` that makes it a supervised worker.
inline constexpr std::string_view worker_option = "--worker";

/// Runs a single-rank worker as a child process, in this rank's place. If a trial brings that down,
/// records how, and starts another. Passes a stop signal on. Never returns Crashed.
WorkerEnd supervise(const WorkerOrders& orders, const World& world, TrialQueue& queue);

/// The child's side, given the arguments after `worker_option`.
WorkerEnd work_supervised(const std::vector<std::string>& arguments);

}  // namespace locusfit
