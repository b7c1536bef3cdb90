#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/random_case.hpp"
#include "kernels/dropout.hpp"

namespace locusfit {
namespace {

TEST(Engine, PredictionsDoNotDependOnThreads) {
  RandomCase random(1);
  const Plan plan(random.model("2layerCNN_LSTM"));
  const ModelState state = random.state(plan);
  const Batch batch = random.batch(plan, 17);
  EXPECT_EQ(Engine(plan, {.threads = 1}, state).predict(batch),
            Engine(plan, {.threads = 5}, state).predict(batch));
}

TEST(Engine, AnEmptyBatchHasAZeroGradient) {
  for (const EngineKind kind : {EngineKind::Fused, EngineKind::Torch}) {
    RandomCase random(2);
    const Plan plan(random.model("zdna-track"));
    Engine engine(plan, {.kind = kind, .threads = 2}, random.state(plan));
    EXPECT_GT(engine.differentiate(random.batch(plan, 3)), 0);
    EXPECT_EQ(engine.differentiate({}), 0);
    EXPECT_TRUE(std::ranges::all_of(engine.gradient(), [](float value) { return value == 0; }));
  }
}

TEST(Engine, TorchTakesManyTracksInSeveralTrips) {
  RandomCase random(5);
  const ModelSettings settings{
      .architecture = "zdna-cnn", .kernel_length = {1}, .strides = {50}, .conv_layers = 1};
  const Plan few(build_model(settings, {5000, false, 3}, 1));
  const Plan plan(build_model(settings, {5000, false, 4000}, 1));  // Five windows to a trip.
  const ModelState state = random.state(plan);
  const Batch batch = random.batch(few, 7);
  Engine torch(plan, {.kind = EngineKind::Torch}, state);
  Engine fused(plan, {}, state);
  EXPECT_NEAR(torch.differentiate(batch) / fused.differentiate(batch), 1, 1e-5);
  EXPECT_LT(relative_error(torch.gradient(), fused.gradient()), 1e-4);
}

TEST(Engine, Bf16RoundsItsProducts) {
  RandomCase random(3);
  const Plan plan(random.model("3layerCNN"));
  const ModelState state = random.state(plan);
  const Batch batch = random.batch(plan, 8);
  EXPECT_GT(relative_error(Engine(plan, {.precision = Precision::Bf16}, state).predict(batch),
                           Engine(plan, {}, state).predict(batch)),
            1e-4);
}

TEST(Engine, UpdateFollowsAdamWWithClippingAndAveraging) {
  RandomCase random(4);
  const Plan plan(random.model("1layerCNN_Dense"));
  const ModelState start = random.state(plan);
  const AdamSettings adam{
      .learning_rate = 0.01, .weight_decay = 0.1, .clip_norm = 0.5, .average_decay = 0.5};
  Engine engine(plan, {.threads = 3}, start);
  std::vector<float> want = start.parameters;
  std::vector<float> average = want;
  std::vector<double> mean(want.size());
  std::vector<double> variance(want.size());
  for (int step = 1; step <= 15; ++step) {
    engine.differentiate(random.batch(plan, 4));
    double squares = 0;
    for (const double value : engine.gradient()) squares += value * value;
    for (std::size_t i = 0; i < want.size(); ++i) {
      const double slope = engine.gradient()[i] * std::min(1.0, 0.5 / std::sqrt(squares));
      mean[i] += 0.1 * (slope - mean[i]);
      variance[i] += 0.001 * (slope * slope - variance[i]);
      const double spread = std::sqrt(variance[i] / (1 - std::pow(0.999, step))) + 1e-8;
      want[i] = want[i] * (1 - 0.001) - 0.01 * mean[i] / (1 - std::pow(0.9, step)) / spread;
      average[i] += std::max(0.5, 10.0 / (step + 9)) * (want[i] - average[i]);
    }
    engine.update(adam);
  }
  EXPECT_LT(relative_error(engine.state().parameters, want), 2e-5);
  EXPECT_LT(relative_error(engine.state().weights(), average), 2e-5);
}

TEST(Dropout, DropsItsShareIndependentlyInEachStage) {
  constexpr std::uint32_t elements = 100'000;
  double first = 0;
  double both = 0;
  for (std::uint32_t element = 0; element < elements; ++element) {
    if (!kernels::is_dropped(kernels::stage_key(7, 0), element, 0.3F)) continue;
    ++first;
    both += kernels::is_dropped(kernels::stage_key(7, 1), element, 0.3F) ? 1 : 0;
  }
  EXPECT_NEAR(first / elements, 0.3, 0.005);
  EXPECT_NEAR(both / elements, 0.09, 0.005);
}

}  // namespace
}  // namespace locusfit
