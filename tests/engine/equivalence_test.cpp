// Holds the fused engine to LibTorch's autograd, on every kernel set that this CPU runs.

#include <gtest/gtest.h>

#include <algorithm>

#include "engine/random_case.hpp"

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

class Equivalence : public testing::TestWithParam<std::string> {
 protected:
  template <typename Check>
  void for_each_case(int cases, const Check& check) {
    for (int seed = 0; seed < cases; ++seed) {
      RandomCase random(RandomKey(seed).at(GetParam()).bits());
      const Plan plan(random.model(GetParam()));
      const ModelState state = random.state(plan);
      const Batch batch = random.batch(plan, random.between(1, 15));
      const Outcome reference = run(plan, state, batch, {.kind = EngineKind::Torch});
      for (const auto* set : kernel_sets()) {
        SCOPED_TRACE(std::string(set->name) + ", seed " + std::to_string(seed));
        check(plan, reference, [&](Precision precision) {
          return run(plan, state, batch,
                     {.precision = precision, .threads = 1 + seed % 3, .kernels = set});
        });
      }
    }
  }
};

TEST_P(Equivalence, Fp32MatchesAutograd) {
  for_each_case(6, [](const Plan& plan, const Outcome& want, const auto& fused) {
    const Outcome got = fused(Precision::Fp32);
    EXPECT_LT(relative_error(got.logits, want.logits), 1e-5);
    EXPECT_NEAR(got.loss / want.loss, 1, 1e-5);
    expect_same_gradient(plan, got, want, 1e-4);
  });
}

/// Rounding moves some maxima and ReLU corners, so single gradient entries differ widely.
void expect_close_in_bf16(const Outcome& got, const Outcome& want, double gradient_error) {
  EXPECT_LT(relative_error(got.logits, want.logits), 0.03);
  EXPECT_NEAR(got.loss / want.loss, 1, 0.01);
  EXPECT_LT(relative_error(got.gradient, want.gradient), gradient_error);
}

TEST_P(Equivalence, Bf16StaysCloseToAutograd) {
  for_each_case(2, [](const Plan&, const Outcome& want, const auto& fused) {
    expect_close_in_bf16(fused(Precision::Bf16), want, 0.2);
  });
}

/// LibTorch also stores its activations in bf16, which ties many maxima.
TEST_P(Equivalence, TorchBf16StaysCloseToItsFp32) {
  RandomCase random(11);
  const Plan plan(random.model(GetParam()));
  const ModelState state = random.state(plan);
  const Batch batch = random.batch(plan, 8);
  expect_close_in_bf16(
      run(plan, state, batch, {.kind = EngineKind::Torch, .precision = Precision::Bf16}),
      run(plan, state, batch, {.kind = EngineKind::Torch}), 0.3);
}

INSTANTIATE_TEST_SUITE_P(Architectures, Equivalence, testing::ValuesIn(architecture_names()),
                         [](const auto& instance) {
                           std::string name = instance.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace locusfit
