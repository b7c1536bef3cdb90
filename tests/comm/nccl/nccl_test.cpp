// Runs under mpirun, on emulated GPUs that NCCL-on-MPI joins.

#include <gmock/gmock.h>

#include <cstdlib>
#include <functional>
#include <tuple>

#include "comm/gpu_ranks.hpp"
#include "core/error.hpp"
#include "engine/random_case.hpp"

namespace locusfit {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Nccl : public testing::Test {
 protected:
  void TearDown() override {
    unsetenv("EMULATED_NCCL_FAULT");
    unsetenv("LOCUSFIT_NCCL_TIMEOUT");
  }

  /// The last rank's batches are empty, and each of the others' outgrows its memory at its own
  /// step.
  std::vector<float> train(
      const EngineOptions& options, const Peers& peers,
      const std::function<void(int)>& before_step = [](int) {}) {
    Engine engine(plan, options, RandomCase(0).state(plan), peers);
    RandomCase random(1 + world.rank());
    for (int step = 0; step < 10; ++step) {
      before_step(step);
      const int size = world.rank() == last ? 0 : step == 2 + world.rank() ? 5 : 2;
      engine.step(random.batch(plan, size), {.learning_rate = 0.01});
    }
    return engine.state().parameters;
  }

  template <typename... BeforeStep>
  std::vector<float> train_on_gpus(const BeforeStep&... before_step) {
    const auto ranks = connect_gpus(world, world.local_rank());
    return train({.gpu = world.local_rank()},
                 {std::bind_front(&GpuRanks::sum, ranks.get()),
                  std::bind_front(&GpuRanks::watch, ranks.get())},
                 before_step...);
  }

  const World& world = World::launched();
  const int last = world.size() - 1;
  const Plan plan{build_model({.architecture = "2layerCNN", .kernels = {6}}, {60}, 1)};
};

TEST_F(Nccl, RanksTakeTheStepsThatMpiGives) {
  const std::vector<float> got = train_on_gpus();
  const Peers by_mpi{.sum = [&](std::span<float> gradient, void*) { world.sum(gradient); }};
  EXPECT_LT(relative_error(got, train({}, by_mpi)), 1e-4);
  const std::vector<float> all = world.gather(got);
  EXPECT_TRUE(std::equal(got.begin(), got.end(), all.begin()));
}

TEST_F(Nccl, ARankTakesTheGpuOfItsPlaceOnTheNode) {
  EXPECT_EQ(choose_gpu(world, {"a", "b", "c", "d"}), world.rank());
}

TEST_F(Nccl, ARankTakesTheOneGpuThatItsLauncherShowsIt) {
  EXPECT_EQ(choose_gpu(world, {std::to_string(world.rank())}), 0);
}

TEST_F(Nccl, MoreRanksThanGpusAreRefusedOnEveryRank) {
  std::vector<std::string> visible = {"a", "b", "c"};
  visible.resize(last);
  EXPECT_THAT([&] { choose_gpu(world, visible); },
              ThrowsMessage<SharedFailure>(
                  HasSubstr("ranks 0 and " + std::to_string(last) + " would share a GPU")));
}

TEST_F(Nccl, ABadTimeOutIsRefused) {
  setenv("LOCUSFIT_NCCL_TIMEOUT", "soon", 1);
  EXPECT_THAT([&] { connect_gpus(world, 0); }, ThrowsMessage<SharedFailure>(HasSubstr("'soon'")));
}

TEST_F(Nccl, OneRanksErrorStopsAllAndIsNamed) {
  setenv("EMULATED_NCCL_FAULT", "1 3 error", 1);
  EXPECT_THAT(
      [&] { train_on_gpus(); },
      ThrowsMessage<Error>(testing::ContainsRegex("NCCL failed in rank 1 on .*network broke")));
}

TEST_F(Nccl, LostDataAreNotBlamedOnARank) {
  setenv("LOCUSFIT_NCCL_TIMEOUT", "1", 1);
  setenv("EMULATED_NCCL_FAULT", "1 8 loss", 1);
  EXPECT_THAT([&] { train_on_gpus(); }, ThrowsMessage<Error>(HasSubstr("every rank has joined")));
}

TEST_F(Nccl, ARankWhoseGpuHangsIsNamedAsLate) {
  setenv("LOCUSFIT_NCCL_TIMEOUT", "1", 1);
  const auto ranks = connect_gpus(world, 0);
  const auto work = [&] {
    while (world.rank() == last) ranks->watch(0);
    train({.gpu = 0}, {std::bind_front(&GpuRanks::sum, ranks.get())});
  };
  EXPECT_THAT(work, ThrowsMessage<Error>(
                        testing::ContainsRegex("rank " + std::to_string(last) + " on .* is late")));
}

TEST_F(Nccl, ASilentRankIsNamedByAllTheOthers) {
  setenv("LOCUSFIT_NCCL_TIMEOUT", "1", 1);
  const auto dawdle = [&](int step) {
    // Until the others have given up, which they then say here.
    if (world.rank() == last && step == 4) std::ignore = world.broadcast("");
  };
  if (world.rank() == last) {
    EXPECT_THAT([&] { train_on_gpus(dawdle); }, ThrowsMessage<Error>(HasSubstr("has stalled")));
  } else {
    EXPECT_THAT(
        [&] { train_on_gpus(dawdle); },
        ThrowsMessage<Error>(HasSubstr("no answer from rank " + std::to_string(last) + " on ")));
    std::ignore = world.broadcast("");
  }
}

}  // namespace
}  // namespace locusfit

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  locusfit::World::shut_down(status, /*all_ranks_agree=*/status == 0);
  return status;
}
