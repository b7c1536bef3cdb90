#include <algorithm>

#include "interpret/input_gradient.hpp"
#include "interpret/probe.hpp"

namespace locusfit {
namespace {

/// The mean gradient along the straight line between two sets of values.
std::vector<float> mean_gradient(Engine& engine, std::span<const float> from,
                                 std::span<const float> to, std::span<const float> logit_weights,
                                 int steps) {
  const std::size_t size = from.size();
  // An LSTM runs faster on several samples at once; other layers gain more from a warm cache.
  const int together = std::ranges::any_of(engine.plan().stages(), &Stage::is_lstm) ? 8 : 1;
  std::vector<float> sum(size);
  std::vector<float> values;
  std::vector<float> weights;
  for (int first = 0; first < steps; first += together) {
    const int count = std::min(together, steps - first);
    values.resize(count * size);
    weights.clear();
    for (int step = 0; step < count; ++step) {
      const float along = (static_cast<float>(first + step) + 0.5F) / static_cast<float>(steps);
      for (std::size_t i = 0; i < size; ++i)
        values[step * size + i] = from[i] + along * (to[i] - from[i]);
      for (const float weight : logit_weights) {
        weights.push_back(weight / static_cast<float>(steps));
      }
    }
    const std::vector<float> gradient = engine.probe(values, weights).gradient;
    for (int step = 0; step < count; ++step) {
      for (std::size_t i = 0; i < size; ++i) sum[i] += gradient[step * size + i];
    }
  }
  return sum;
}

}  // namespace

std::vector<Attribution> integrate_gradients(const AttributionTask& task, int steps,
                                             ThreadPool& pool) {
  const Shard& shard = task.windows.shard;
  const auto members = std::ssize(task.model.members);
  std::vector<Attribution> results(shard.size(), task.blank());
  ProgressBar progress("integrating gradients", "windows", std::ssize(shard) * members);
  for (const SavedModel& member : task.model.members) {
    const InputGradient input(task, member);
    const auto attribute = [&](NetworkProbe& probe, std::size_t row) {
      Engine& engine = probe.engine();
      std::vector<float> focus = focus_weights(shard.sites[row], task.positions());
      for (float& weight : focus) weight /= static_cast<float>(members);
      for (int strand = 0; strand < probe.strands(); ++strand) {
        const bool reversed = strand == 1;
        const Batch batch = probe.input(shard, row, reversed);
        const std::vector<float> weights = probe.logit_weights(focus, task.label, reversed);
        const std::vector<float> baseline = input.baseline(engine, batch);
        results[row].baseline += focused_score(engine.probe(baseline, weights).logits, weights, 0);
        const std::vector<float> gradient =
            mean_gradient(engine, baseline, engine.first_layer(batch), weights, steps);
        input.attribute(batch, gradient, reversed, results[row]);
      }
    };
    probe_windows(member, task.windows.schema, shard.size(), pool, progress, attribute);
  }
  return results;
}

}  // namespace locusfit
