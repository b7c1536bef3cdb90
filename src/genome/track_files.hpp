#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

namespace locusfit {

inline constexpr int max_tracks = 100'000;

struct TrackFile {
  std::string name;  // The file's name without its extensions.
  fs::path path;
};

/// The tracks that `sources` name, sorted by name. A source is a track file, a folder of them, or
/// a list with one path a line (relative to the list). Refuses two tracks of one name.
std::vector<TrackFile> find_tracks(const std::vector<std::string>& sources);

/// The tracks of these names, in this order. Refuses missing ones.
std::vector<TrackFile> select_tracks(const std::vector<TrackFile>& tracks,
                                     const std::vector<std::string>& names);

/// For each track, the index of the one that it becomes on the other strand: the track whose name
/// has "minus" for the word "plus" (or "rev" for "fwd", and so on), or else itself.
std::vector<int> strand_mates(const std::vector<TrackFile>& tracks);

}  // namespace locusfit
