#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "model/architectures.hpp"
#include "model/initialise.hpp"

namespace locusfit {

/// Seeded random models and batches.
class RandomCase {
 public:
  explicit RandomCase(std::uint64_t seed) : key_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(next().below(high - low + 1)); }
  bool chance(double share) { return next().uniform() < share; }

  /// Sizes are small and odd, to reach every vector tail.
  ModelSpec model(const std::string& architecture) {
    const bool zdna = architecture.starts_with("zdna");
    const bool deep = architecture[0] >= '3';
    const auto length = [&] { return zdna ? 2 * between(0, 6) + 1 : between(1, deep ? 7 : 15); };
    const ModelSettings settings{.architecture = architecture,
                                 .kernels = {between(3, 70), between(3, 40), between(3, 20)},
                                 .kernel_length = {length(), length(), length()},
                                 .strides = {between(1, zdna ? 4 : 1), between(1, zdna ? 2 : 1), 1},
                                 .conv_layers = between(1, 3),
                                 .pool = between(2, 5),
                                 .pool_stride = between(1, 2),
                                 .lstm_units = between(1, 35),
                                 .lstm_layers = between(0, 2),
                                 .dense_layers = between(1, 4),
                                 .dense_units = between(5, 100),
                                 .track_channels = chance(0.5) ? between(1, 20) : 0,
                                 .dropout = chance(0.8) ? 0.3 : 0};
    const int tracks = chance(zdna ? 0.8 : 0.3) ? between(1, 12) : 0;
    const InputShape input{between(zdna ? 30 : 200, 330), tracks == 0 || chance(0.7), tracks};
    return build_model(settings, input, between(1, 3));
  }

  ModelState state(const Plan& plan) {
    const std::vector<double> priors(plan.spec().labels, 0.4);
    ModelState state{initial_parameters(plan, Initialisation::He, next(), priors)};
    // No bias stays zero, or a stretch with no input would sit exactly on a ReLU's corner.
    for (float& value : state.parameters) value += 0.02F * (uniform() - 0.5F);
    return state;
  }

  Batch batch(const Plan& plan, std::size_t size) {
    const InputShape& input = plan.input();
    Batch batch{.size = size};
    for (std::size_t i = 0; i < size; ++i) {
      for (int p = 0; input.has_sequence && p < input.length; ++p) {
        batch.bases.push_back(chance(0.03) ? unknown_base : between(0, 3));
      }
      for (int track = 0; track < input.tracks; ++track) {
        for (int start = chance(0.3) ? 0 : between(0, 400); start < input.length;) {
          const int end = std::min(start + between(1, 90), input.length);
          batch.tracks.runs.push_back({start, end, track, 3 * uniform() - 1});
          start = end + (chance(0.3) ? 0 : between(1, 150));
        }
      }
      batch.tracks.finish_window();
      for (std::size_t n = 0; n < plan.logits_per_sample(); ++n) batch.targets.push_back(uniform());
      for (int n = 0; n < plan.outputs(); ++n) batch.weights.push_back(uniform());
      batch.dropout_keys.push_back(static_cast<std::uint32_t>(next().bits()));
    }
    return batch;
  }

 private:
  RandomKey next() { return key_.at(draws_++); }
  float uniform() { return static_cast<float>(next().uniform()); }

  RandomKey key_;
  std::uint64_t draws_ = 0;
};

/// |got - want| / |want|. NaN if either holds one, which fails any comparison.
inline double relative_error(std::span<const float> got, std::span<const float> want) {
  double difference = 0;
  double size = 1e-12;
  for (std::size_t i = 0; i < want.size(); ++i) {
    difference += std::pow(got[i] - want[i], 2);
    size += std::pow(want[i], 2);
  }
  return std::sqrt(difference / size);
}

}  // namespace locusfit
