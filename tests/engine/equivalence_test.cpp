// Holds the fused engine to LibTorch's autograd, on every kernel set that this CPU runs.

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/random_case.hpp"
#include "kernels/kernels.hpp"

namespace locusfit {
namespace kernels::wide {
extern const KernelSet set;
}

namespace {

struct Outcome {
  std::vector<float> logits;
  double loss = 0;
  std::vector<float> gradient;
};

Outcome run(const Plan& plan, const ModelState& state, const Batch& batch,
            const EngineOptions& options) {
  Engine engine(plan, options, state);
  Outcome outcome{engine.predict(batch)};
  engine.differentiate(batch);  // Twice: nothing of one step may stay behind for the next.
  outcome.loss = engine.differentiate(batch);
  outcome.gradient.assign(engine.gradient().begin(), engine.gradient().end());
  return outcome;
}

std::vector<const kernels::KernelSet*> kernel_sets() {
  auto sets = kernels::available_sets();
  sets.push_back(&kernels::wide::set);
  return sets;
}

/// Block by block, so that a small bias cannot hide behind a large weight matrix.
void expect_same_gradient(const Plan& plan, const Outcome& got, const Outcome& want,
                          double tolerance) {
  for (const Stage& stage : plan.stages()) {
    for (const Block block : {stage.weight, stage.track_weight, stage.recurrent, stage.bias}) {
      EXPECT_LT(relative_error(std::span(got.gradient).subspan(block.offset, block.size),
                               std::span(want.gradient).subspan(block.offset, block.size)),
                tolerance)
          << "stage " << &stage - plan.stages().data() << ", offset " << block.offset;
    }
  }
}

void expect_same_in_fp32(const Plan& plan, RandomCase& random, int threads) {
  const ModelState state = random.state(plan);
  const Batch batch = random.batch(plan, random.between(1, 15));
  const Outcome want = run(plan, state, batch, {.kind = EngineKind::Torch});
  for (const auto* set : kernel_sets()) {
    SCOPED_TRACE(set->name);
    const Outcome got = run(plan, state, batch, {.threads = threads, .kernels = set});
    EXPECT_LT(relative_error(got.logits, want.logits), 1e-5);
    EXPECT_NEAR(got.loss / want.loss, 1, 1e-5);
    expect_same_gradient(plan, got, want, 1e-4);
  }
}

using Equivalence = testing::TestWithParam<std::string>;

TEST_P(Equivalence, Fp32MatchesAutograd) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomCase random(RandomKey(seed).at(GetParam()).bits());
    expect_same_in_fp32(Plan(random.model(GetParam())), random, 1 + seed % 3);
  }
}

/// Wide pools take a backward pass of their own, and long or strided kernels fill Fourier tiles in
/// ways that the random sizes seldom do.
TEST(Shapes, WidePoolsAndLongKernelsMatchAutograd) {
  const std::vector<ModelSettings> models{
      {.architecture = "1layerCNN", .kernels = {37}, .pool = 50, .pool_stride = 25},
      {.architecture = "2layerCNN", .kernels = {70, 33}, .kernel_length = {5, 25}},
      {.architecture = "zdna-track",
       .kernels = {36, 50},
       .kernel_length = {25},
       .strides = {1, 3},
       .lstm_units = 5}};
  for (const ModelSettings& model : models) {
    RandomCase random(1);
    expect_same_in_fp32(Plan(build_model(model, {1500}, 1)), random, 2);
  }
}

/// Rounding moves some maxima and ReLU corners. One such unit of a narrow dense layer changes all
/// of its window's gradient, so gradients are judged by the median window.
void expect_close_in_bf16(const std::string& architecture, std::uint64_t seed,
                          const std::vector<EngineOptions>& engines, double slack) {
  RandomCase random(RandomKey(seed).at(architecture).bits());
  const Plan plan(random.model(architecture));
  const ModelState state = random.state(plan);
  const auto outcomes = [&, batch = random.batch(plan, 7)](const EngineOptions& options) {
    Engine engine(plan, options, state);
    std::vector<Outcome> all;
    for (std::size_t window = 0; window < 5; ++window) {
      Batch one = batch;
      for (std::size_t i = 0; i < one.weights.size(); ++i) {
        if (i / plan.outputs() != window) one.weights[i] = 0;
      }
      Outcome& outcome = all.emplace_back(Outcome{.loss = engine.differentiate(one)});
      outcome.gradient.assign(engine.gradient().begin(), engine.gradient().end());
    }
    all.front().logits = engine.predict(batch);
    return all;
  };
  const std::vector<Outcome> want = outcomes({.kind = EngineKind::Torch});
  for (const EngineOptions& options : engines) {
    const std::vector<Outcome> got = outcomes(options);
    EXPECT_LT(relative_error(got.front().logits, want.front().logits), 0.03 * slack);
    int close = 0;
    double loss = 0;
    double wanted_loss = 0;
    for (std::size_t i = 0; i < want.size(); ++i) {
      close += relative_error(got[i].gradient, want[i].gradient) < 0.2 * slack;
      loss += got[i].loss;
      wanted_loss += want[i].loss;
    }
    EXPECT_NEAR(loss / wanted_loss, 1, 0.01 * slack);
    EXPECT_GE(close, 3);
  }
}

TEST_P(Equivalence, Bf16StaysCloseToAutograd) {
  for (const int seed : {0, 1}) {
    std::vector<EngineOptions> engines;
    for (const auto* set : kernel_sets()) {
      engines.push_back({.precision = Precision::Bf16, .threads = 1 + seed, .kernels = set});
    }
    expect_close_in_bf16(GetParam(), seed, engines, 1);
  }
}

/// LibTorch also stores its activations in bf16, which ties many maxima.
TEST_P(Equivalence, TorchBf16StaysCloseToItsFp32) {
  expect_close_in_bf16(GetParam(), 2, {{.kind = EngineKind::Torch, .precision = Precision::Bf16}},
                       2);
}

INSTANTIATE_TEST_SUITE_P(Architectures, Equivalence, testing::ValuesIn(architecture_names()),
                         [](const auto& instance) {
                           std::string name = instance.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace locusfit
