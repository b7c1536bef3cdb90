#include "sweep/supervisor.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "train/stop_signals.hpp"

namespace locusfit {
namespace {

/// A new program rather than a fork, which MPI's and CUDA's libraries do not survive.
pid_t start_worker(const WorkerOrders& orders, const World& world) {
  std::vector<std::string> words = {"locusfit",   "sweep",     std::string(worker_option),
                                    orders.sweep, orders.data, orders.name,
                                    orders.job};
  for (const int number : {orders.parallel, world.local_rank(), world.threads(0), getpid()}) {
    words.push_back(std::to_string(number));
  }
  for (const auto& [key, value] : orders.machine) words.insert(words.end(), {key, value});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  if (const int error =
          posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, arguments.data(), environ)) {
    throw Error(fmt::format("cannot start a worker: {}", std::strerror(error)),
                "check the limits on processes and memory");
  }
  return child;
}

/// Returns its status as `waitpid` gives it. A child that stays frozen alone is killed.
int wait_for(pid_t child, double stall_seconds) {
  constexpr double tick = 0.02;
  bool frozen = false;
  for (double frozen_for = 0;; frozen_for = frozen ? frozen_for + tick : 0) {
    int status = 0;
    const pid_t changed = waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED);
    if (changed < 0) throw std::system_error(errno, std::generic_category(), "waitpid");
    if (changed > 0 && (WIFEXITED(status) || WIFSIGNALED(status))) return status;
    if (changed > 0) frozen = WIFSTOPPED(status);
    if (stop_requested()) kill(child, SIGUSR1);
    if (stall_seconds > 0 && frozen_for > stall_seconds) kill(child, SIGKILL);
    nap({}, tick);
    Watchdog::report("looking after its worker");
  }
}

std::string describe_end(int status) {
  if (WIFEXITED(status)) return "it stalled, and its process was ended";
  return fmt::format("its process was ended by signal {} ({}){}", WTERMSIG(status),
                     strsignal(WTERMSIG(status)),
                     WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
}

}  // namespace

WorkerEnd supervise(const WorkerOrders& orders, const World& world, TrialQueue& queue) {
  const double stall_seconds = parse_config(to_settings(orders.machine)).stall_seconds;
  std::signal(SIGCHLD, SIG_DFL);  // A parent that ignored it would leave nothing to wait for.
  for (int in_vain = 0; in_vain < 10;) {
    const int status = wait_for(start_worker(orders, world), stall_seconds);
    const auto end = WIFEXITED(status) ? WorkerEnd(WEXITSTATUS(status)) : WorkerEnd::Crashed;
    if (end == WorkerEnd::Finished || end == WorkerEnd::Stopped) return end;
    if (end != WorkerEnd::Crashed) return WorkerEnd::Failed;

    const std::string cause = describe_end(status);
    const int held = queue.settle_all(orders.name, {{"event", "crashed"}, {"cause", cause}});
    if (stop_requested()) return WorkerEnd::Stopped;
    if (held > 0) log_info("a worker crashed with {} task(s): {}", held, cause);
    in_vain = held == 0 && WIFSIGNALED(status) ? in_vain + 1 : 0;
  }
  throw Error("workers keep crashing before they start a trial", "see `locusfit doctor`");
}

WorkerEnd work_supervised(const std::vector<std::string>& arguments) {
  constexpr std::size_t fixed = 8;
  if (arguments.size() < fixed) {
    throw UsageError("--worker is for locusfit's own use", "see `locusfit sweep --help`");
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "locusfit-worker");
  if (getppid() != std::stoi(arguments[7])) return WorkerEnd::Failed;  // It died before that.
  WorkerOrders orders{arguments[0], arguments[1], arguments[2],
                      arguments[3], {},           std::stoi(arguments[4])};
  for (std::size_t key = fixed; key + 1 < arguments.size(); key += 2) {
    orders.machine[arguments[key]] = arguments[key + 1];
  }
  return work(orders, World(std::stoi(arguments[5]), std::stoi(arguments[6])));
}

}  // namespace locusfit
