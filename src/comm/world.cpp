#include "comm/world.hpp"

#include <mpi.h>
#include <sys/prctl.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <numeric>

#include <fmt/ranges.h>

#include "comm/launcher.hpp"
#include "comm/node.hpp"
#include "comm/roll_call.hpp"
#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace locusfit {
namespace {

bool mpi_started = false;
int launched_rank = 0;

[[noreturn]] void refuse_launch(int started, int joined) {
  throw Error(
      fmt::format("{} tasks were started, but MPI joins only {} of them", started, joined),
      "start them with `srun --mpi=pmix` (pmi2 for MPICH and Intel MPI), or with the mpirun of " +
          mpi_version());
}

/// From here on MPI's default error handler ends the job on any fault, so no call returns one.
void start_mpi() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // No rank outlives its launcher.
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  mpi_started = true;
  if (provided < MPI_THREAD_FUNNELED) {
    throw Error(mpi_version() + " does not allow a program to have threads",
                "build against an MPI with MPI_THREAD_FUNNELED, or run without a launcher");
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &launched_rank);
}

/// Each CPU counts for 1 / (the ranks of this node that may run on it).
int fair_thread_count(MPI_Comm node) {
  const std::vector<int> cpus = allowed_cpus();
  int highest = cpus.back();
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_INT, MPI_MAX, node);
  std::vector<int> users(highest + 1);
  for (const int cpu : cpus) users[cpu] = 1;
  MPI_Allreduce(MPI_IN_PLACE, users.data(), highest + 1, MPI_INT, MPI_SUM, node);
  double share = 1e-6;
  for (const int cpu : cpus) share += 1.0 / users[cpu];
  return within_allocation(std::max(1, static_cast<int>(share)));
}

int mpi_count(std::size_t count) {
  if (count > INT_MAX) {
    throw Error("a message between ranks is larger than MPI allows", "run on one rank");
  }
  return static_cast<int>(count);
}

}  // namespace

struct World::Mpi {
  MPI_Comm ranks = MPI_COMM_WORLD;
  std::vector<std::string> names;
  RollCall* roll_call = nullptr;  // Never freed: that is collective, and MPI ends first.

  /// Calls a nonblocking MPI function and waits. A blocking one could not ask who is missing.
  template <typename Function, typename... Arguments>
  void run(const Function& start, Arguments... arguments) const {
    MPI_Request request = MPI_REQUEST_NULL;
    start(arguments..., ranks, &request);
    constexpr unsigned polls_between_checks = 256;
    for (unsigned polls = 1; !has_ended(request); ++polls) {
      if (polls % polls_between_checks != 0 || roll_call == nullptr) continue;
      if (!Watchdog::overdue().empty() || roll_call->is_called()) name_the_missing();
    }
  }

  [[noreturn]] void name_the_missing() const {
    const auto answers = roll_call->hold({}, Watchdog::grace_seconds / 2);
    std::vector<std::string> silent;
    for (std::size_t rank = 0; rank < answers.size(); ++rank) {
      if (!answers[rank]) silent.push_back(names[rank]);
    }
    throw Error(silent.empty() ? "the ranks all answer, but have stopped making progress"
                               : fmt::format("{} stalled or died", fmt::join(silent, ", ")),
                "run it again to resume, or raise train.stall_seconds");
  }
};

World::World() : World(0, within_allocation(static_cast<int>(allowed_cpus().size()))) {}

World::World(int local_rank, int threads) : local_rank_(local_rank), threads_(threads) {}

World::World(std::unique_ptr<Mpi> mpi) : mpi_(std::move(mpi)) {
  MPI_Comm_rank(mpi_->ranks, &rank_);
  MPI_Comm_size(mpi_->ranks, &size_);
  mpi_->names = gather_bytes(name());
  mpi_->roll_call = new RollCall(*this);
}

World::~World() = default;

std::unique_ptr<World> World::group(int ranks) const {
  if (!mpi_ || ranks == 1) return std::make_unique<World>(local_rank_, threads_);
  auto mpi = std::make_unique<Mpi>();
  MPI_Comm_split(mpi_->ranks, rank_ / ranks, rank_, &mpi->ranks);
  std::unique_ptr<World> group(new World(std::move(mpi)));
  group->local_rank_ = local_rank_;
  group->threads_ = threads_;
  return group;
}

std::string World::name() const { return fmt::format("rank {} on {}", launched_rank, host_name()); }

int World::mpi_handle() const { return MPI_Comm_c2f(mpi_->ranks); }

World& World::launched() {
  static const std::unique_ptr<World> world = [] {
    const int expected = launched_ranks();
    if (expected == 1) return std::make_unique<World>();
#ifdef OPEN_MPI  // Version 4 would abort with a page about how to build it.
    if (is_srun_without_mpi()) refuse_launch(expected, 1);
#endif
    start_mpi();
    std::unique_ptr<World> all(new World(std::make_unique<Mpi>()));
    if (expected > 0 && all->size() != expected) refuse_launch(expected, all->size());
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &all->local_rank_);
    all->threads_ = fair_thread_count(node);
    MPI_Comm_free(&node);
    if (!all->is_root()) mute_log();
    return all;
  }();
  return *world;
}

void World::shut_down(int exit_status, bool all_ranks_agree) {
  if (!mpi_started) return;
  if (all_ranks_agree) {
    MPI_Finalize();
  } else {
    MPI_Abort(MPI_COMM_WORLD, exit_status);
  }
}

void World::sum(std::span<float> values) const {
  if (!mpi_) return;
  mpi_->run(MPI_Iallreduce, MPI_IN_PLACE, values.data(), mpi_count(values.size()), MPI_FLOAT,
            MPI_SUM);
}

void World::sum(std::span<double> values) const {
  if (!mpi_) return;
  mpi_->run(MPI_Iallreduce, MPI_IN_PLACE, values.data(), mpi_count(values.size()), MPI_DOUBLE,
            MPI_SUM);
}

std::vector<std::string> World::gather_bytes(std::string_view mine) const {
  if (!mpi_) return {std::string(mine)};
  const int count = mpi_count(mine.size());
  std::vector<int> counts(size_);
  mpi_->run(MPI_Iallgather, &count, 1, MPI_INT, counts.data(), 1, MPI_INT);
  std::string joined(mpi_count(std::accumulate(counts.begin(), counts.end(), std::size_t{0})), 0);
  std::vector<int> offsets(size_);
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  mpi_->run(MPI_Iallgatherv, std::span(mine).data(), count, MPI_BYTE, joined.data(), counts.data(),
            offsets.data(), MPI_BYTE);
  std::vector<std::string> parts(size_);
  for (int rank = 0; rank < size_; ++rank) parts[rank] = joined.substr(offsets[rank], counts[rank]);
  return parts;
}

std::string World::broadcast(std::string_view text) const {
  return gather_bytes(is_root() ? text : "").front();
}

void World::together(const std::function<void()>& work) const {
  if (!mpi_) return work();
  std::string message;
  try {
    work();
  } catch (const std::exception& error) {
    message = error.what();
  }
  for (const std::string& failure : gather_bytes(message)) {
    if (!failure.empty()) throw SharedFailure(failure);
  }
}

void World::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) work();
  });
}

}  // namespace locusfit
