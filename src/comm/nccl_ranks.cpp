// A communicator that never blocks, since only such a one can be aborted safely.

#include <nccl.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <thread>
#include <utility>

#include <fmt/ranges.h>

#include "comm/gpu_ranks.hpp"
#include "comm/roll_call.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace locusfit {
namespace {

constexpr const char* advice =
    "check that node and the network (NCCL_DEBUG=WARN tells more), then run the command again";

/// The code alone says little: "unhandled system error". NCCL's last warning has the cause.
std::string explain(ncclResult_t error) {
  const char* const detail = ncclGetLastError(nullptr);
  if (detail == nullptr || *detail == 0) return ncclGetErrorString(error);
  return fmt::format("{}: {}", ncclGetErrorString(error), detail);
}

class NcclRanks final : public GpuRanks {
 public:
  NcclRanks(const World& world, int gpu, double timeout, std::vector<std::string> hosts)
      : timeout_(timeout), hosts_(std::move(hosts)), roll_call_(world) {
    ncclUniqueId id{};
    world.together([&] {
      if (const cudaError_t status = cudaSetDevice(gpu); status != cudaSuccess) {
        throw Error(fmt::format("{} cannot use its GPU: {}", name(world.rank()),
                                cudaGetErrorString(status)),
                    "run `locusfit doctor` on that node");
      }
      if (const ncclResult_t result = world.is_root() ? ncclGetUniqueId(&id) : ncclSuccess;
          result != ncclSuccess) {
        throw Error(fmt::format("NCCL does not start on {}: {}", name(0), explain(result)), advice);
      }
    });
    std::memcpy(&id, world.broadcast({id.internal, sizeof id}).data(), sizeof id);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    settle(ncclCommInitRankConfig(&communicator_, world.size(), id, world.rank(), &config));
  }

  ~NcclRanks() override {
    if (communicator_ == nullptr) return;
    if (std::uncaught_exceptions() > 0) {  // The other ranks may not be leaving.
      ncclCommAbort(communicator_);
      return;
    }
    try {
      settle(ncclCommFinalize(communicator_));
      ncclCommDestroy(communicator_);
    } catch (...) {  // NOLINT(bugprone-empty-catch): it is aborted, and all its sums were done.
    }
  }

  void sum(std::span<float> values, void* stream) override {
    if (failure_) std::rethrow_exception(failure_);
    ++sums_;
    settle(ncclAllReduce(values.data(), values.data(), values.size(), ncclFloat, ncclSum,
                         communicator_, static_cast<cudaStream_t>(stream)));
    // The hosts run ahead of their GPUs. Without this, they would wait for a missing rank in their
    // next MPI call, where the time-out cannot reach them.
    const Stopwatch clock;
    roll_call_.meet([&] { poll(clock.seconds()); });
  }

  void watch(double seconds) override { poll(seconds); }

 private:
  /// Returns ncclSuccess or ncclInProgress.
  ncclResult_t poll(double seconds) {
    if (failure_) std::rethrow_exception(failure_);
    ncclResult_t state = ncclSuccess;
    if (const ncclResult_t asked = ncclCommGetAsyncError(communicator_, &state);
        asked != ncclSuccess) {
      state = asked;
    }
    if (state != ncclSuccess && state != ncclInProgress) give_up(state);
    if (seconds > timeout_ || roll_call_.is_called()) give_up(ncclSuccess);
    return state;
  }

  /// Waits until a call has taken effect: for a sum, until it is on its stream.
  void settle(ncclResult_t result) {
    if (result != ncclSuccess && result != ncclInProgress) give_up(result);
    for (const Stopwatch clock; poll(clock.seconds()) == ncclInProgress;) std::this_thread::yield();
  }

  [[noreturn]] void give_up(ncclResult_t error) {
    RollCall::Answer mine{.sums = sums_};
    // A remote error only says that the fault is another rank's.
    if (error != ncclSuccess && error != ncclRemoteError) {
      fmt::format_to_n(mine.error.data(), mine.error.size() - 1, "{}", explain(error));
    }
    const auto answers = roll_call_.hold(mine, std::min(timeout_, 5.0));
    if (communicator_ != nullptr) ncclCommAbort(std::exchange(communicator_, nullptr));
    failure_ = std::make_exception_ptr(Error(blame(answers), advice));
    std::rethrow_exception(failure_);
  }

  [[nodiscard]] std::string name(std::size_t rank) const {
    return fmt::format("rank {} on {}", rank, hosts_[rank]);
  }

  [[nodiscard]] std::string blame(
      const std::vector<std::optional<RollCall::Answer>>& answers) const {
    std::vector<std::string> silent;
    std::vector<std::int64_t> sums;
    for (std::size_t rank = 0; const auto& answer : answers) {
      if (!answer) {
        silent.push_back(name(rank));
      } else if (answer->error[0] != 0) {
        return fmt::format("NCCL failed in {}: {}", name(rank), answer->error.data());
      } else {
        sums.push_back(answer->sums);
      }
      ++rank;
    }
    const std::string stalled = "the sum over the GPUs has stalled: ";
    if (!silent.empty()) return stalled + fmt::format("no answer from {}", fmt::join(silent, ", "));
    const auto [least, most] = std::ranges::minmax_element(sums);
    if (*least == *most) return stalled + "every rank has joined it, but their data do not arrive";
    return stalled + name(least - sums.begin()) + " is late";
  }

  double timeout_;
  std::vector<std::string> hosts_;
  RollCall roll_call_;
  ncclComm_t communicator_ = nullptr;
  std::int64_t sums_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

GpuRanks* locusfit_new_nccl_ranks(const World& world, int gpu, double timeout,
                                  const std::vector<std::string>& hosts) {
  return new NcclRanks(world, gpu, timeout, hosts);
}

int locusfit_nccl_version() {
  int version = 0;
  ncclGetVersion(&version);
  return version;
}

}  // namespace locusfit
