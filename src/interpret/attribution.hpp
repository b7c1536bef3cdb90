#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/thread_pool.hpp"
#include "infer/scorer.hpp"
#include "interpret/windows.hpp"

namespace locusfit {

/// What a window's score, a logit, owes to its input. Tracks are those of the model's schema.
struct Attribution {
  /// Of a window with no tracks and equal shares of each base. From integrated gradients only.
  float baseline = 0;
  /// [window]: what each of the four bases would add in that place, against equal shares. Empty
  /// without sequence.
  std::vector<std::array<float, 4>> bases;
  std::vector<float> tracks;
  /// [1 + profiled tracks, window]: base by base, for all tracks together and then for each of
  /// those. Empty without tracks.
  std::vector<float> profiles;
};

struct AttributionTask {
  const Ensemble& model;
  const Windows& windows;
  std::size_t label = 0;
  std::vector<std::size_t> profiled;

  [[nodiscard]] int positions() const { return model.per_window() ? 1 : model.schema.window; }
  /// All zero.
  [[nodiscard]] Attribution blank() const {
    const Schema& schema = model.schema;
    const std::size_t profiles = schema.tracks.empty() ? 0 : 1 + profiled.size();
    return {.bases = std::vector<std::array<float, 4>>(schema.has_sequence ? schema.window : 0),
            .tracks = std::vector<float>(schema.tracks.size()),
            .profiles = std::vector<float>(profiles * schema.window)};
  }
  /// Adds to the profiles what one track gives at one base.
  void add_to_profiles(Attribution& result, std::size_t track, int base, float score) const {
    result.profiles[base] += score;
    for (std::size_t i = 0; i < profiled.size(); ++i) {
      if (profiled[i] == track) result.profiles[(i + 1) * model.schema.window + base] += score;
    }
  }
};

/// Integrated gradients (Sundararajan et al. 2017) by the midpoint rule. The shares of the bases
/// that are there and of the tracks add up to the score less the baseline, as `steps` grows.
std::vector<Attribution> integrate_gradients(const AttributionTask& task, int steps,
                                             ThreadPool& pool);

/// In-silico mutagenesis within `span` bases around each window's focus: every other base in every
/// place, and each track blanked as a whole and in short stretches.
std::vector<Attribution> mutate(const AttributionTask& task, int span, Scorer& scorer);

}  // namespace locusfit
