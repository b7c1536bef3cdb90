#include "model/plan.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/error.hpp"
#include "model/architectures.hpp"
#include "model/initialise.hpp"

namespace locusfit {
namespace {

TEST(Plan, TheTadPapersBestModel) {
  const Plan plan(build_model({}, {.length = 1000}, 1));
  std::vector<int> steps;
  for (const Stage& stage : plan.stages()) steps.push_back(stage.output.steps);
  EXPECT_EQ(steps, (std::vector{494, 241, 115, 115, 1}));
  EXPECT_EQ(plan.parameter_count(), 64 * 37 + 2 * 64 * 577 + 2 * 160 * 105 + 115 * 80 + 1);
  EXPECT_TRUE(plan.per_window());
}

TEST(Plan, TheEightLayerModelPoolsThreeTimes) {
  const Plan plan(build_model({.architecture = "8layerCNN"}, {.length = 1000}, 1));
  std::vector<int> pools;
  for (const Stage& stage : plan.stages()) pools.push_back(stage.activation.pool);
  EXPECT_EQ(pools, (std::vector{1, 1, 5, 1, 1, 5, 1, 5, 1}));
}

TEST(Plan, PerStepOutputsScoreTheirNearestBases) {
  const ModelSettings settings{.architecture = "zdna-track", .kernel_length = {25}, .strides = {2}};
  const Plan plan(build_model(settings, {.length = 5000, .tracks = 3}, 2));
  EXPECT_EQ(plan.logits_per_sample(), 2500U);
  EXPECT_EQ(plan.spec().target_width, 25);
  EXPECT_EQ(plan.output_of_base(1), 0);
  EXPECT_EQ(plan.output_of_base(6), 2);
  EXPECT_EQ(plan.output_of_base(4999), 1249);
}

TEST(Plan, PerBaseOutputsCoverAWindowThatTheStrideDoesNotDivide) {
  const Plan plan(build_model({.architecture = "zdna", .strides = {2}}, {.length = 1001}, 1));
  EXPECT_EQ(plan.outputs(), 1004);
  EXPECT_EQ(plan.output_of_base(1000), 1000);
}

TEST(Plan, SegmentsCoverEveryStep) {
  const Plan plan(build_model(
      {.architecture = "1layerCNN", .pool = 1, .pool_stride = 1, .kmer = 6, .segments = 7}, {1000},
      1));
  const Stage& mean = plan.stages()[1];
  EXPECT_EQ(mean.output.steps, 7);
  EXPECT_EQ(6 * mean.taps.stride + mean.taps.length, 995);
}

TEST(Plan, WindowsShareTheLayersBeforeAMaximum) {
  const Plan plan(build_model(
      {.architecture = "1layerCNN", .pool = 20, .pool_stride = 20, .head = "max"}, {1000}, 1));
  EXPECT_EQ(plan.stages()[1].output.steps, 1);
  EXPECT_EQ(plan.trunk().stride, 20);
  EXPECT_EQ(plan.trunk().steps, 49);
}

TEST(Plan, RefusesWhatCannotRun) {
  EXPECT_THROW(Plan(build_model({}, {.length = 60}, 1)), Error);
  EXPECT_THROW(Plan(build_model({.kernels = {100'000}}, {.length = 1000}, 1)), Error);
  EXPECT_THROW(build_model({.architecture = "5layerCNN"}, {.length = 1000}, 1), Error);
  EXPECT_THROW(build_model({.architecture = "zdna", .kernel_length = {4}}, {.length = 99}, 1),
               Error);
}

TEST(Initialise, TheOutputBiasStartsAtThePrior) {
  const Plan plan(build_model({.architecture = "zdna-track"}, {.length = 100}, 2));
  const auto parameters =
      initial_parameters(plan, Initialisation::Torch, RandomKey(1), std::vector{0.01, 0.5});
  const float* bias = &parameters[plan.stages().back().bias.offset];
  EXPECT_NEAR(bias[1] - bias[0], std::log(0.01 / 0.99), 1e-6);
  EXPECT_NEAR(bias[3] - bias[2], 0, 1e-6);
}

}  // namespace
}  // namespace locusfit
