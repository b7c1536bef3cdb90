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
/// a list. A list's line is a path, relative to the list, or a track's name. Names pick among the
/// other sources' tracks or, without any, among those beside the list. Refuses two of one name.
std::vector<TrackFile> find_tracks(const std::vector<std::string>& sources);

/// The names in such a list, each once, in its order. A path stands for its track's name, unless
/// the whole line is one of the `known` names.
std::vector<std::string> read_track_names(const fs::path& list,
                                          const std::vector<std::string>& known = {});

/// The tracks of these names, in this order. Refuses missing ones.
std::vector<TrackFile> select_tracks(const std::vector<TrackFile>& tracks,
                                     const std::vector<std::string>& names);

/// For each track, the index of the one that it becomes on the other strand: the track whose name
/// has "minus" for the word "plus" (or "rev" for "fwd", and so on), or else itself.
std::vector<int> strand_mates(const std::vector<TrackFile>& tracks);

}  // namespace locusfit
