#pragma once

#include <algorithm>
#include <vector>

#include "data/encoder.hpp"

namespace locusfit {

struct TrackPeak {
  int track;
  float height;
};

/// The highest value of each track in a window, as the model sees it, where that is above zero.
inline std::vector<TrackPeak> track_peaks(const Encoder& encoder, const Shard& shard,
                                          std::size_t row) {
  Batch batch;
  encoder.add_input(batch, {.shard = shard, .row = row});
  std::vector<TrackPeak> peaks;
  for (const Run& run : batch.tracks.runs) {  // A track's runs follow each other.
    if (run.value <= 0) continue;
    if (peaks.empty() || peaks.back().track != run.channel) peaks.push_back({run.channel, 0});
    peaks.back().height = std::max(peaks.back().height, run.value);
  }
  return peaks;
}

}  // namespace locusfit
