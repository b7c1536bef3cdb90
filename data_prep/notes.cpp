#include "data_prep/notes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.hpp"

namespace locusfit {

void note_windows(WindowSet& set) {
  const auto padded = std::ranges::count_if(set.windows, [&](const Window& window) {
    const Interval stored = set.place(window, set.schema.flank);
    return window.record < 0 &&
           (stored.start < 0 || stored.end > set.genome.chromosomes().length(window.chromosome));
  });
  const auto unplaced = std::ranges::count(set.windows, -1, &Window::chromosome);
  if (padded > 0) {
    set.notes.push_back(fmt::format(
        "{} windows or their flanks run off a chromosome, and are padded with N", padded));
  }
  if (unplaced > 0) {
    set.notes.push_back(fmt::format(
        "{} records are not named as chr2R:100-1100, so only their sequence shows overlaps",
        unplaced));
  }
  for (const std::string& removal : set.removals) {
    set.notes.push_back("windows left out: " + removal);
  }
}

void note_content(Manifest& manifest) {
  const Schema& schema = manifest.schema;
  std::vector<std::string> unused;
  std::vector<std::string> pairs;
  for (int index = 0; index < std::ssize(schema.tracks); ++index) {
    const TrackInfo& track = schema.tracks[index];
    if (track.scale == 0) unused.push_back(track.name);
    if (track.mate > index) pairs.push_back(track.name + " and " + schema.tracks[track.mate].name);
  }
  if (!unused.empty()) {
    manifest.notes.push_back(fmt::format("{} tracks are 0 in all training windows: {}",
                                         unused.size(), list_some(unused)));
  }
  if (!pairs.empty()) manifest.notes.push_back("tracks of opposite strands: " + list_some(pairs));
  for (const Split split : all_splits) {
    for (std::size_t label = 0; label < schema.labels.size(); ++label) {
      if (manifest[split].label_positives[label] > 0) continue;
      manifest.notes.push_back(
          fmt::format("the {} split has no site of {}", split_name(split), schema.labels[label]));
    }
  }
}

}  // namespace locusfit
