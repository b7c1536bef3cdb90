#pragma once

#include <string>
#include <vector>

#include "comm/world.hpp"
#include "engine/engine.hpp"
#include "interpret/windows.hpp"
#include "store/model_file.hpp"

namespace locusfit {

struct RankedTrack {
  std::string name;
  /// How much the mean logits of the positive and the negative windows close in on each other
  /// when the track is blanked. With several labels, the mean over them.
  double importance = 0;
};

/// The model's tracks, the most important first, from the forward strand. The windows have the
/// model's labels. Throws Interrupted after a stop signal to any rank. Collective.
std::vector<RankedTrack> rank_tracks(Ensemble model, const Windows& windows,
                                     const EngineOptions& options, const World& world);

}  // namespace locusfit
