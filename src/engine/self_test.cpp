#include "engine/self_test.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

namespace locusfit {
namespace {

std::vector<float> change(std::vector<float> after, const std::vector<float>& before) {
  std::ranges::transform(after, before, after.begin(), std::minus());
  return after;
}

}  // namespace

std::string find_deviation(const Plan& plan, const EngineOptions& options, RandomCase& random) {
  const bool exact = options.precision == Precision::Fp32;
  std::string found;
  const auto hold = [&](const std::string& what, double error, double limit) {
    if (!found.empty() || error < limit) return;
    found = fmt::format("the relative error of {} is {:.2g}, above {:g}", what, error, limit);
  };
  const ModelState start = random.state(plan);
  Engine engine(plan, options, start);
  Engine reference(plan, {.kind = EngineKind::Torch, .threads = options.threads}, start);
  // On a GPU the second batch is padded, and goes through the graphs that the first one made.
  for (const int size : {4, 3}) {
    const Batch batch = random.batch(plan, size);
    hold("the logits", relative_error(engine.predict(batch), reference.predict(batch)),
         exact ? 2e-5 : 0.15);  // There may be only three, all near zero.
    hold("the loss", std::abs(engine.differentiate(batch) / reference.differentiate(batch) - 1),
         exact ? 2e-5 : 0.03);
    const std::span<const float> got = engine.gradient();
    const std::span<const float> want = reference.gradient();
    // In bf16, rounding moves some maxima and ReLU corners, so single entries differ widely.
    hold("the gradient", relative_error(got, want), exact ? 2e-4 : 0.4);
    for (int index = 1; exact && index <= std::ssize(plan.stages()); ++index) {
      const Stage& stage = plan.stages()[index - 1];  // A bias must not hide behind a large matrix.
      for (const auto [offset, count] :
           {stage.weight, stage.track_weight, stage.recurrent, stage.bias}) {
        hold(fmt::format("layer {}'s gradient", index),
             relative_error(got.subspan(offset, count), want.subspan(offset, count)), 2e-4);
      }
    }
  }
  // Both update along the same gradient, since Adam magnifies the rounding of its small entries.
  std::ranges::copy(engine.gradient(), reference.gradient().begin());
  for (const double clip_norm : {0.1, 0.0, 1e9}) {
    const AdamSettings adam{0.01, 0.1, clip_norm, 0.9};
    engine.update(adam);
    reference.update(adam);
  }
  hold("the update",
       relative_error(change(engine.state().weights(), start.parameters),
                      change(reference.state().weights(), start.parameters)),
       2e-4);
  return found;
}

}  // namespace locusfit
