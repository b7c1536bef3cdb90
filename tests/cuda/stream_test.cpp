// How the engine uses its stream and its memory, which only the emulator can show.

#include <gmock/gmock.h>

#include <cstdlib>

#include "core/error.hpp"
#include "cuda/emulator/emulator.hpp"
#include "engine/random_case.hpp"

namespace locusfit {
namespace {

using emulator::counts;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Stream : public testing::Test {
 protected:
  void TearDown() override {
    unsetenv("EMULATED_GPU_BYTES");
    unsetenv("LOCUSFIT_CUDA_GRAPHS");
  }

  Engine make_engine(EngineKind kind = EngineKind::Fused) {
    return {plan, {.kind = kind, .gpu = 0}, RandomCase(1).state(plan)};
  }

  RandomCase random{1};
  Plan plan{build_model({.architecture = "1layerCNN", .kernels = {8}}, {50}, 1)};
};

TEST_F(Stream, AStepReplaysOneGraphAndDoesNotWait) {
  for (const EngineKind kind : {EngineKind::Fused, EngineKind::Torch}) {
    Engine engine = make_engine(kind);
    engine.step(random.batch(plan, 4), {});
    engine.take_loss();
    const emulator::Counts before = counts();
    for (const int size : {4, 4, 3, 4}) engine.step(random.batch(plan, size), {});
    EXPECT_EQ(counts().tasks_run, before.tasks_run);
    EXPECT_EQ(counts().captures, before.captures);
    EXPECT_EQ(counts().replays, before.replays + 4);
  }
}

TEST_F(Stream, GraphsCanBeTurnedOff) {
  const Batch batch = random.batch(plan, 4);
  const auto train = [&] {
    Engine engine = make_engine();
    for (int step = 0; step < 3; ++step) engine.step(batch, {});
    return engine.state().parameters;
  };
  const std::vector<float> with_graphs = train();
  setenv("LOCUSFIT_CUDA_GRAPHS", "0", 1);
  const int captures = counts().captures;
  EXPECT_EQ(train(), with_graphs);
  EXPECT_EQ(counts().captures, captures);
}

TEST_F(Stream, RunningOutOfMemoryNamesTheSettingAndFreesEverything) {
  setenv("EMULATED_GPU_BYTES", "35000000", 1);
  EXPECT_THAT([&] { make_engine().step(random.batch(plan, 2000), {}); },
              ThrowsMessage<Error>(HasSubstr("out of memory; lower train.batch")));
  EXPECT_GT(make_engine().differentiate(random.batch(plan, 20)), 0);
}

TEST_F(Stream, PredictsInPiecesWhatDoesNotFitAtOnce) {
  setenv("EMULATED_GPU_BYTES", "36000000", 1);
  plan = Plan(build_model({.architecture = "1layerCNN", .kernels = {8}}, {50, true, 2}, 2));
  const Batch batch = random.batch(plan, 2001);
  EXPECT_LT(relative_error(make_engine().predict(batch),
                           Engine(plan, {}, RandomCase(1).state(plan)).predict(batch)),
            1e-5);
}

TEST_F(Stream, TooWideAnLstmIsSentToTheTorchEngine) {
  plan = Plan(build_model({.architecture = "1layerCNN_LSTM", .lstm_units = 257}, {20}, 1));
  EXPECT_THAT([&] { make_engine().predict(random.batch(plan, 1)); },
              ThrowsMessage<Error>(HasSubstr("256 units; use the torch engine")));
}

}  // namespace
}  // namespace locusfit
