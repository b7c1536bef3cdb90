#include <algorithm>
#include <cmath>

#include "data_prep/simulate.hpp"

namespace locusfit {
namespace {

/// Gaps between runs are exponential, so every window has the same expected number of runs.
void append_runs(int track, int length, RandomKey key, std::vector<Run>& runs) {
  for (int start = 0, end = 0;; ++end) {
    const RandomKey draw = key.at(end);
    start = end - static_cast<int>(typical_run_spacing * std::log1p(-draw.uniform()));
    if (start >= length) return;
    end = std::min<int>(length, start + 1 + draw.at("length").below(2 * typical_run_length));
    runs.push_back(
        {start, end, track, 0.1F + static_cast<float>(1.6 * draw.at("value").uniform())});
  }
}

}  // namespace

Shard random_shard(const Schema& schema, std::size_t count, RandomKey key) {
  const int length = schema.stored_length();
  Shard shard{.chromosomes = std::vector(count, -1),
              .starts = std::vector<std::int64_t>(count),
              .min_shifts = std::vector(count, -schema.flank),
              .max_shifts = std::vector(count, schema.flank)};
  for (std::size_t window = 0; window < count; ++window) {
    const RandomKey own = key.at(window);
    shard.names.push_back("random_" + std::to_string(window));
    shard.groups.push_back(window);
    const RandomKey bases = own.at("bases");
    for (int place = 0; schema.has_sequence && place < length; ++place) {
      shard.bases.push_back(bases.at(place).below(4));
    }
    const RandomKey tracks = own.at("tracks");
    for (int track = 0; track < std::ssize(schema.tracks); ++track) {
      append_runs(track, length, tracks.at(track), shard.tracks.runs);
    }
    for (int label = 0; label < std::ssize(schema.labels); ++label) {
      shard.labels.push_back((window + label) % 2);
      if (!schema.per_base || shard.labels.back() == 0) continue;
      const int start = schema.flank + own.at("sites").at(label).below(schema.window);
      shard.sites.runs.push_back({start, std::min(start + 20, length), label, 1});
    }
    for (RunLists* lists : {&shard.tracks, &shard.sites, &shard.masked}) lists->finish_window();
  }
  return shard;
}

}  // namespace locusfit
