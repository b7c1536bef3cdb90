#include "sweep/worker.hpp"

#include <fstream>
#include <thread>

#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "sweep/queue.hpp"
#include "sweep/results.hpp"
#include "sweep/runner.hpp"
#include "sweep/status_text.hpp"
#include "train/stop_signals.hpp"

namespace locusfit {

// NOLINTNEXTLINE: the macro belongs to the JSON library.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, task, trial, values, pause_after, fold, folds,
                                   is_test, is_suspect, claim)

namespace {

/// Small models leave a GPU idle between their kernels, which other trials can fill.
constexpr int trials_per_gpu = 4;

class Worker {
 public:
  Worker(const WorkerOrders& orders, const World& world);
  WorkerEnd run();

 private:
  void keep_in_touch(const std::stop_token& stop);
  void serve();
  std::optional<Assignment> wait_for_task();
  std::string ask_queue();
  void attempt(const Assignment& assignment);
  void settle(const Assignment& assignment, const Json& entry);
  [[nodiscard]] bool is_machine_fault(const std::string& message) const;

  const WorkerOrders& orders_;
  const World& world_;
  std::unique_ptr<TaskRunner> runner_;
  double stall_seconds_ = 0;
  int slots_ = 1;
  std::atomic<double> lease_seconds_ = 0;
  std::atomic<bool> crashed_ = false;
  std::atomic<bool> finished_ = false;

  std::mutex mutex_;  // Guards the rest.
  TrialQueue queue_;
  int busy_ = 0;
  bool has_suspect_ = false;
};

Worker::Worker(const WorkerOrders& orders, const World& world)
    : orders_(orders), world_(world), queue_(SweepFolder(orders.sweep)) {
  // What is wrong with this machine is found before any trial can be blamed for it.
  const RunConfig config = parse_config(to_settings(orders.machine));
  const std::optional<int> gpu = resolve(config.compute, world).gpu;
  Values machine = orders.machine;
  std::erase_if(machine, [](const auto& entry) { return !is_machine_key(entry.first); });
  if (world.size() == 1) {
    const int threads = std::max(config.compute.threads, 1);
    machine["train.threads"] = std::to_string(threads);
    slots_ = std::max(world.threads(0) / threads, 1);
    if (gpu) slots_ = std::min(slots_, trials_per_gpu);
    if (orders.parallel > 0) slots_ = orders.parallel;
  }
  log_info("{}: {} trial(s) at a time on {}", describe_worker(orders.name), slots_,
           gpu ? fmt::format("GPU {}", *gpu) : "CPUs");
  stall_seconds_ = config.stall_seconds;
  const SweepRules& rules = queue_.refresh().rules();
  lease_seconds_ = rules.lease_seconds;
  runner_ = std::make_unique<TaskRunner>(queue_.folder(), orders.data, machine, rules.rank_by,
                                         config.shard_bytes());
}

WorkerEnd Worker::run() {
  const fs::path leases = queue_.folder().workers();
  if (world_.is_root()) renew_lease(leases, orders_.name);
  {
    const std::jthread contact([this](const std::stop_token& stop) { keep_in_touch(stop); });
    ThreadPool(slots_).run([&](int) {
      try {
        serve();
      } catch (...) {
        request_stop();
        throw;
      }
    });
  }
  if (world_.is_root()) fs::remove(leases / orders_.name);
  if (finished_) {
    if (world_.is_root() && !fs::exists(queue_.folder().summary())) write_results(queue_);
    return WorkerEnd::Finished;
  }
  return crashed_ ? WorkerEnd::Crashed : WorkerEnd::Stopped;
}

/// Renews the lease, and stops this worker once another of the job has stopped.
void Worker::keep_in_touch(const std::stop_token& stop) {
  const fs::path signal = stop_file(queue_.folder(), orders_);
  for (Stopwatch since_renewal; nap(stop, std::min(lease_seconds_ / 12, 1.0));) {
    if (!orders_.job.empty() && std::ifstream(signal)) request_stop();
    if (!world_.is_root() || since_renewal.seconds() < std::min(lease_seconds_ / 6, 15.0)) continue;
    since_renewal = {};
    try {
      renew_lease(queue_.folder().workers(), orders_.name);
    } catch (const std::exception& error) {
      log_line(error.what());  // The next checkpoint ends the worker if this lasts.
    }
  }
}

void Worker::serve() {
  const bool alone = world_.size() == 1;
  const Watchdog watchdog(alone ? describe_worker(orders_.name) : world_.name(), stall_seconds_,
                          static_cast<int>(alone ? WorkerEnd::Crashed : WorkerEnd::Failed));
  while (const auto assignment = wait_for_task()) attempt(*assignment);
}

std::optional<Assignment> Worker::wait_for_task() {
  for (const Stopwatch waited;;) {
    Watchdog::report("reading the sweep's journal");
    const std::string answer = world_.broadcast(world_.is_root() ? ask_queue() : "");
    if (answer.starts_with('{')) return nlohmann::json::parse(answer).get<Assignment>();
    if (answer == "finished") finished_ = true;
    if (answer != "wait") return std::nullopt;
    nap({}, std::min({0.005 + waited.seconds() / 20, lease_seconds_ / 6, 1.0}));
  }
}

/// An assignment as JSON, "wait", "stop" or "finished". A suspect has the process to itself, so
/// that a crash can be put down to it and costs no other trial a try.
std::string Worker::ask_queue() {
  const std::scoped_lock lock(mutex_);
  if (stop_requested()) return "stop";
  if (has_suspect_) return "wait";
  const auto assignment = queue_.claim(orders_.name, busy_ == 0);
  lease_seconds_ = queue_.board().rules().lease_seconds;
  if (!assignment) return is_finished(queue_.board()) ? "finished" : "wait";
  ++busy_;
  has_suspect_ = assignment->is_suspect;
  return nlohmann::json(*assignment).dump();
}

void Worker::attempt(const Assignment& assignment) {
  const auto confirm = [&] {
    const std::scoped_lock lock(mutex_);
    if (!queue_.is_current(assignment)) throw Error("the claim has ended", "leave it");
  };
  Json entry;
  try {
    const MutedThread muted;
    entry = runner_->run(assignment, world_, confirm);
  } catch (const Interrupted&) {
    request_stop();  // Another rank may have had the signal.
    entry = {{"event", "released"}};
  } catch (const Diverged& error) {
    entry = {{"event", "failed"}, {"cause", error.what()}};
  } catch (const std::exception& error) {
    if (is_machine_fault(error.what())) throw;
    entry = {{"event", "crashed"}, {"cause", error.what()}};
    if (world_.size() > 1 && dynamic_cast<const SharedFailure*>(&error) == nullptr) {
      settle(assignment, entry);
      throw;  // The other ranks know nothing of it.
    }
  }
  if (world_.is_root()) settle(assignment, entry);
}

void Worker::settle(const Assignment& assignment, const Json& entry) {
  const std::scoped_lock lock(mutex_);
  --busy_;
  has_suspect_ = false;
  if (!queue_.settle(assignment, entry)) {
    return log_info("{} was taken over by another worker", assignment.task);
  }
  if (entry.at("event") != "released") log_line(progress_line(queue_.board(), assignment));
  if (entry.at("event") == "crashed" && world_.size() == 1) {
    // After a CUDA error, nothing in the process can use the GPU.
    crashed_ = true;
    request_stop();
  }
}

/// Errors cross between ranks as text, so the text has to tell.
bool Worker::is_machine_fault(const std::string& message) const {
  return message.find(": cannot write: ") != std::string::npos ||
         message.starts_with((fs::path(orders_.data) / "").string());
}

}  // namespace

WorkerEnd work(const WorkerOrders& orders, const World& world) {
  return Worker(orders, world).run();
}

fs::path stop_file(const SweepFolder& folder, const WorkerOrders& orders) {
  return folder.workers() / (orders.job + ".stop");
}

}  // namespace locusfit
