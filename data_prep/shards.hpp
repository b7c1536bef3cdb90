#pragma once

#include "data_prep/windows.hpp"
#include "genome/track_store.hpp"

namespace locusfit {

/// Writes the windows into `folder`, and returns the manifest, with the tracks' scales, that
/// describes them. The files do not depend on the number of threads or ranks. Collective.
Manifest write_shards(const fs::path& folder, const PrepareConfig& config, const WindowSet& set,
                      const TrackStore& tracks, const Team& team);

}  // namespace locusfit
