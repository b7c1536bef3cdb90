#include "train/bench.hpp"

#include <algorithm>
#include <array>

#include "core/log.hpp"
#include "infer/split_scores.hpp"
#include "train/training_loop.hpp"

namespace locusfit {
namespace {

/// `round(seconds)` works for about that long and returns how many samples it did.
template <typename Round>
BenchResult time_rounds(double seconds, const Round& round) {
  std::array<double, 5> rates{};
  round(seconds / 10);
  for (double& rate : rates) {
    const Stopwatch clock;
    const auto samples = static_cast<double>(round(seconds / rates.size()));
    rate = samples / clock.seconds();
  }
  std::ranges::sort(rates);
  return {rates[rates.size() / 2], rates.front(), rates.back()};
}

}  // namespace

BenchResult bench_training(const RunConfig& config, const ShardSet& shards, double seconds,
                           const World& world) {
  const Plan plan = plan_model(config, shards.schema());
  TrainingLoop loop(config, plan, initial_state(config, plan, shards), shards, world);
  const std::size_t steps = loop.loader().steps_per_epoch();
  std::size_t done = 0;
  BenchResult result = time_rounds(seconds, [&](double duration) {
    const Stopwatch clock;
    std::size_t samples = 0;
    for (bool stop = false; !stop; ++done) {
      const auto epoch = static_cast<int>(done / steps);
      stop = loop.step(epoch, done % steps, {.stop = clock.seconds() >= duration}).stop;
      samples += loop.loader().samples_of(done % steps).size();
    }
    loop.replica().take_loss();  // Waits for a device to finish.
    return samples;
  });
  result.flops_per_sample = 6 * plan.multiply_adds();
  result.options = loop.options();
  return result;
}

BenchResult bench_prediction(const RunConfig& config, const ShardSet& shards, double seconds,
                             const World& world) {
  const Plan plan = plan_model(config, shards.schema());
  const EngineOptions options = resolve(config.compute, world);
  Engine engine(plan, options, initial_state(config, plan, shards));
  const bool both_strands = config.augment.reverse_complement;
  ModelScorer scorer(engine, {.schema = shards.schema(), .both_strands = both_strands},
                     shards.schema());
  BenchResult result = time_rounds(seconds, [&](double duration) {
    const Stopwatch clock;
    std::size_t samples = 0;
    for (double late = 0; late == 0; samples += shards.samples()) {
      score_split(scorer, shards, world);
      late = clock.seconds() >= duration ? 1 : 0;
      world.sum(std::span(&late, 1));
    }
    return samples;
  });
  result.flops_per_sample = (both_strands ? 4 : 2) * plan.multiply_adds();
  result.options = options;
  return result;
}

}  // namespace locusfit
