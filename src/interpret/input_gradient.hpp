#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "interpret/attribution.hpp"

namespace locusfit {

/// Takes a gradient at the first layer's values back to the input of one member of a model.
class InputGradient {
 public:
  /// The arguments must outlive it.
  InputGradient(const AttributionTask& task, const SavedModel& member);

  /// The first layer's values for the batch's one window without its tracks, and with each known
  /// base a quarter of each letter.
  [[nodiscard]] std::vector<float> baseline(Engine& engine, Batch batch) const;

  /// Adds each input's share of the gradient times the values' distance from that baseline.
  void attribute(const Batch& batch, std::span<const float> gradient, bool reversed,
                 Attribution& result) const;

 private:
  using Four = std::array<float, 4>;

  [[nodiscard]] std::vector<Four> through_kernels(std::span<const float> gradient) const;
  [[nodiscard]] std::vector<Four> through_words(std::span<const Base> bases,
                                                std::span<const float> gradient) const;
  [[nodiscard]] float track_slope(std::span<const float> gradient, std::size_t channel,
                                  int place) const;

  const AttributionTask& task_;
  const SavedModel& member_;
  Stage stage_;
  std::vector<int> tracks_;       // Each channel's track of the whole model.
  std::vector<Four> kernels_;     // Of a convolution: [kernel, tap], each less its mean.
  std::vector<float> mean_word_;  // Of an embedding.
};

}  // namespace locusfit
