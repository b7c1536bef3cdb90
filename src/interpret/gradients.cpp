#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "interpret/attribution.hpp"
#include "interpret/probe.hpp"

namespace locusfit {
namespace {

using Four = std::array<float, 4>;

/// The first layer's values without tracks, where each known base is a quarter of each letter.
std::vector<float> baseline_values(Engine& engine, Batch batch) {
  batch.tracks = {.offsets = {0, 0}};
  std::vector<float> mean;
  for (Base letter = 0; letter < 4; ++letter) {
    std::ranges::replace_if(batch.bases, [](Base base) { return base != unknown_base; }, letter);
    const std::vector<float> values = engine.first_layer(batch);
    mean.resize(values.size());
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += values[i] / 4;
  }
  return mean;
}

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
      std::ranges::transform(from, to, &values[step * size],
                             [along](float a, float b) { return a + along * (b - a); });
      for (const float weight : logit_weights)
        weights.push_back(weight / static_cast<float>(steps));
    }
    const std::vector<float> gradient = engine.probe(values, weights).gradient;
    for (int step = 0; step < count; ++step) {
      std::ranges::transform(sum, std::span(gradient).subspan(step * size), sum.begin(),
                             std::plus());
    }
  }
  return sum;
}

/// Takes a gradient at the first layer back to the input of one member of the model.
class InputGradient {
 public:
  InputGradient(const AttributionTask& task, const SavedModel& member)
      : task_(task),
        member_(member),
        stage_(Plan(member.spec).stages().front()),
        tracks_(track_places(member.schema, task.model.schema)) {
    const std::size_t length = stage_.taps.length;
    kernels_.resize(stage_.weight.size / 4);
    for (std::size_t i = 0; i < stage_.weight.size; ++i) {
      const std::size_t row = i / stage_.width;
      kernels_[i % stage_.width * length + row / 4][row % 4] =
          member.weights[stage_.weight.offset + i];
    }
  }

  void add_bases(const Batch& batch, std::span<const float> gradient, bool reversed,
                 Attribution& result) const {
    if (kernels_.empty()) return;
    const Taps taps = stage_.taps;
    std::vector<Four> padded(stage_.input.steps + 2 * taps.padding);
    for (std::size_t step = 0; std::cmp_less(step, stage_.raw.steps); ++step) {
      for (std::size_t kernel = 0; std::cmp_less(kernel, stage_.width); ++kernel) {
        const float slope = gradient[step * stage_.raw.channels + kernel];
        if (slope == 0) continue;  // As most are, after a max-pool.
        for (int tap = 0; tap < taps.length; ++tap) {
          const Four weights = kernels_[kernel * taps.length + tap];
          Four& sum = padded[step * taps.stride + tap];
          for (int base = 0; base < 4; ++base) sum[base] += slope * weights[base];
        }
      }
    }
    for (int place = 0; place < stage_.input.steps; ++place) {
      if (batch.bases[place] == unknown_base) continue;
      const Four& sum = padded[place + taps.padding];
      const float mean = std::accumulate(sum.begin(), sum.end(), 0.0F) / 4;
      Four& scores = result.bases[forward_place(place, reversed)];
      for (Base base = 0; base < 4; ++base) {
        scores[reversed ? complement(base) : base] += sum[base] - mean;
      }
    }
  }

  void add_tracks(const Batch& batch, std::span<const float> gradient, bool reversed,
                  Attribution& result) const {
    for (const Run& run : batch.tracks.runs) {
      const std::size_t track =
          tracks_[reversed ? member_.schema.tracks[run.channel].mate : run.channel];
      double total = 0;
      for (int place = run.start; place < run.end; ++place) {
        const float score = run.value * track_slope(gradient, run.channel, place);
        total += score;
        task_.add_to_profiles(result, track, forward_place(place, reversed), score);
      }
      result.tracks[track] += static_cast<float>(total);
    }
  }

 private:
  [[nodiscard]] int forward_place(int place, bool reversed) const {
    return reversed ? stage_.input.steps - 1 - place : place;
  }

  [[nodiscard]] float track_slope(std::span<const float> gradient, std::size_t channel,
                                  int place) const {
    const Taps taps = stage_.track_taps;
    const int padded = place + taps.padding;
    float slope = 0;
    for (int tap = padded % taps.stride; tap >= 0 && tap < taps.length && tap <= padded;
         tap += taps.stride) {
      const std::size_t step = (padded - tap) / taps.stride;
      if (std::cmp_greater_equal(step, stage_.raw.steps)) continue;
      const float* const weights =
          &member_.weights[stage_.track_weight.offset +
                           (channel * taps.length + tap) * stage_.track_width];
      slope = std::inner_product(weights, weights + stage_.track_width,
                                 &gradient[step * stage_.raw.channels + stage_.track_first], slope);
    }
    return slope;
  }

  const AttributionTask& task_;
  const SavedModel& member_;
  Stage stage_;
  std::vector<int> tracks_;    // Each channel's track of the whole model.
  std::vector<Four> kernels_;  // [kernel, tap]
};

}  // namespace

std::vector<Attribution> integrate_gradients(const AttributionTask& task, int steps,
                                             ThreadPool& pool) {
  const Shard& shard = task.windows.shard;
  if (!std::ranges::all_of(task.model.members, can_probe)) {
    throw Error("the model embeds words of bases, and those have no gradient",
                "use --method mutagenesis");
  }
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
        const std::vector<float> baseline = baseline_values(engine, batch);
        results[row].baseline += focused_score(engine.probe(baseline, weights).logits, weights, 0);
        const std::vector<float> gradient =
            mean_gradient(engine, baseline, engine.first_layer(batch), weights, steps);
        input.add_bases(batch, gradient, reversed, results[row]);
        input.add_tracks(batch, gradient, reversed, results[row]);
      }
    };
    probe_windows(member, task.windows.schema, shard.size(), pool, progress, attribute);
  }
  return results;
}

}  // namespace locusfit
