// Both engines on a GPU, real or emulated.

#include <gtest/gtest.h>

#include "engine/gpus.hpp"
#include "engine/self_test.hpp"
#include "support/embedding_and_mean.hpp"

namespace locusfit {
namespace {

class OnGpu : public testing::TestWithParam<EngineKind> {
 protected:
  void SetUp() override {
    const std::string& obstacle = survey_gpus().obstacle;
    if (!obstacle.empty()) GTEST_SKIP() << "cannot use a GPU here: " << obstacle;
  }

  static EngineOptions options(Precision precision = Precision::Fp32) {
    return {.kind = GetParam(), .precision = precision, .gpu = 0};
  }

  static void expect_all_architectures_match(Precision precision, int cases) {
    for (const std::string& architecture : architecture_names()) {
      for (int seed = 0; seed < cases; ++seed) {
        RandomCase random(RandomKey(seed).at(architecture).bits());
        EXPECT_EQ(find_deviation(Plan(random.model(architecture)), options(precision), random), "")
            << architecture << ", seed " << seed;
      }
    }
    RandomCase random(1);
    for (const ModelSpec& model : models_with_embedding_and_mean(random)) {
      EXPECT_EQ(find_deviation(Plan(model), options(precision), random), "");
    }
  }
};

/// With tracks, dropout, a second convolution and an LSTM.
Plan small_plan(int units = 6, int length = 40) {
  return Plan(build_model({.architecture = "zdna-track",
                           .kernels = {8},
                           .kernel_length = {5},
                           .strides = {2},
                           .lstm_units = units},
                          {length, true, 3}, 1));
}

struct Training {
  std::vector<float> logits;
  std::vector<float> weights;
  double loss = 0;

  bool operator==(const Training&) const = default;
};

/// Batches shrink, vanish and outgrow their memory, and predictions come between steps.
Training train(const EngineOptions& options, int seed, int resume_at = -1) {
  RandomCase random(seed);
  const Plan plan = small_plan();
  auto engine = std::make_unique<Engine>(plan, options, random.state(plan));
  Training result;
  const auto predict = [&](int size) {
    for (const float logit : engine->predict(random.batch(plan, size)))
      result.logits.push_back(logit);
  };
  predict(2);
  for (int step = 0; const int size : {2, 2, 1, 0, 2, 2, 2, 2, 2, 7, 3}) {
    if (step++ == resume_at) {
      result.loss += engine->take_loss();
      engine = std::make_unique<Engine>(plan, options, engine->state());
    }
    engine->step(random.batch(plan, size),
                 {.learning_rate = 0.01, .clip_norm = 1, .average_decay = 0.9});
    if (step == 2) predict(2);
  }
  predict(5);
  result.loss += engine->take_loss();
  result.weights = engine->state().weights();
  return result;
}

void expect_close(const Training& got, const Training& want) {
  EXPECT_LT(relative_error(got.logits, want.logits), 1e-3);
  EXPECT_LT(relative_error(got.weights, want.weights), 1e-3);
  EXPECT_NEAR(got.loss / want.loss, 1, 1e-4);
}

TEST_P(OnGpu, Fp32MatchesTheReference) {
  expect_all_architectures_match(Precision::Fp32, GetParam() == EngineKind::Fused ? 2 : 1);
}

TEST_P(OnGpu, Bf16StaysCloseToTheReference) { expect_all_architectures_match(Precision::Bf16, 1); }

TEST_P(OnGpu, Bf16IsNotFp32) {
  RandomCase random(1);
  const Plan plan(build_model({.architecture = "2layerCNN"}, {100}, 1));
  const ModelState state = random.state(plan);
  const Batch batch = random.batch(plan, 8);
  EXPECT_GT(relative_error(Engine(plan, options(Precision::Bf16), state).predict(batch),
                           Engine(plan, options(), state).predict(batch)),
            1e-5);
}

TEST_P(OnGpu, RunsEverySizeOfLstm) {
  for (const int units : {32, 33, 64, 96, 97, 256}) {
    RandomCase random(units);
    EXPECT_EQ(find_deviation(small_plan(units, 20), options(), random), "") << units << " units";
  }
}

TEST_P(OnGpu, RunsLongWindowsAndPoolsWithGaps) {
  RandomCase random(2);
  const ModelSettings settings{
      .architecture = "2layerCNN", .kernels = {4}, .strides = {1, 3}, .pool = 2, .pool_stride = 3};
  EXPECT_EQ(find_deviation(Plan(build_model(settings, {20'000, true, 1}, 1)), options(), random),
            "");
}

TEST_P(OnGpu, TrainsAsTheCpuDoes) { expect_close(train(options(), 3), train({}, 3)); }

TEST_P(OnGpu, ResumesFromItsState) { expect_close(train(options(), 4, 5), train(options(), 4)); }

TEST_P(OnGpu, TrialsAtOnceGiveWhatTheyGiveAlone) {
  std::vector<Training> results(4);
  ThreadPool(4).run([&](int trial) {
    train(options(), 10 + trial);  // So that engines also come and go while others work.
    results[trial] = train(options(), trial);
  });
  for (int trial = 0; trial < 4; ++trial) EXPECT_EQ(results[trial], train(options(), trial));
}

INSTANTIATE_TEST_SUITE_P(Engines, OnGpu, testing::Values(EngineKind::Fused, EngineKind::Torch),
                         [](const auto& instance) {
                           return instance.param == EngineKind::Fused ? "fused" : "torch";
                         });

}  // namespace
}  // namespace locusfit
