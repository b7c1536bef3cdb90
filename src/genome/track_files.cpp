#include "genome/track_files.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "genome/interval_format.hpp"
#include "genome/text_file.hpp"

namespace locusfit {
namespace {

constexpr const char* formats =
    "a track's name ends in .bw, .bigWig, .bedGraph, .bg, .bdg, .bed, .narrowPeak or .broadPeak, "
    "with .gz if it is gzipped";

using PathsByName = std::map<std::string, fs::path>;

void require_few_enough(std::size_t tracks, const fs::path& source) {
  if (tracks <= max_tracks) return;
  throw InputError(source, fmt::format("makes more than {} tracks", max_tracks), "give fewer");
}

void add_track(const fs::path& path, PathsByName& tracks) {
  require_local(path);
  const auto [taken, is_new] = tracks.emplace(format_stem(path), path);
  if (!is_new && fs::weakly_canonical(taken->second) != fs::weakly_canonical(path)) {
    throw InputError(path, "has the same track name as " + taken->second.string(),
                     "rename one of the files, or leave it out");
  }
  require_few_enough(tracks.size(), path);
}

/// Returns the names of the folder's other files.
std::vector<std::string> add_folder(const fs::path& folder, std::vector<fs::path>& paths) {
  std::vector<std::string> others;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.filename().string().starts_with('.')) continue;
    if (interval_format(path)) {
      paths.push_back(path);
    } else {
      others.push_back(path.filename());
    }
  }
  std::ranges::sort(others);
  return others;
}

struct ListEntry {
  std::string text;
  std::size_t line = 0;
};

std::vector<ListEntry> read_list(const fs::path& list) {
  std::vector<ListEntry> entries;
  std::set<std::string> seen;
  LineReader lines(list);
  for (std::string_view line; lines.next(line);) {
    line = trimmed(line);
    if (line.empty() || line.starts_with('#') || !seen.emplace(unquoted(line)).second) continue;
    if (line.size() > PATH_MAX || line.find('\t') != std::string_view::npos) {
      lines.fail("this file was read as a list of tracks, but " + excerpt(line) + " is not one",
                 formats);
    }
    entries.push_back({std::string(unquoted(line)), lines.line_number()});
    require_few_enough(entries.size(), list);
  }
  if (entries.empty()) throw InputError(list, "lists no tracks", "write one path or name a line");
  return entries;
}

/// The track file that a list's line is the path of, if any. What `ls tracks/*` printed is
/// relative to where the list was made and is being used, so that is tried too.
std::optional<fs::path> listed_file(const fs::path& list, const std::string& line) {
  if (!interval_format(line)) return std::nullopt;
  for (const fs::path& path : {list.parent_path() / line, fs::path(line)}) {
    if (std::error_code unreachable; fs::exists(path, unreachable)) return path;
  }
  return std::nullopt;
}

/// Adds a list's files, and those of `offered` that it names. Returns whether it names any.
bool add_list(const fs::path& list, std::vector<fs::path> offered, PathsByName& tracks) {
  std::vector<ListEntry> names;
  for (const ListEntry& entry : read_list(list)) {
    if (const auto path = listed_file(list, entry.text)) {
      add_track(*path, tracks);
    } else {
      names.push_back(entry);
    }
  }
  if (names.empty()) return false;
  if (offered.empty()) add_folder(fs::absolute(list).parent_path(), offered);
  std::multimap<std::string, fs::path> by_name;
  for (const fs::path& path : offered) {
    by_name.emplace(format_stem(path), path);
    by_name.emplace(path.filename(), path);
  }
  for (const auto& [name, line] : names) {
    const auto [first, end] = by_name.equal_range(name);
    if (first == end) {
      throw InputError(
          list, line,
          "this file was read as a list of tracks, but there is no track " + excerpt(name),
          std::string("check it, or give its folder to --tracks too; ") + formats);
    }
    for (auto match = first; match != end; ++match) add_track(match->second, tracks);
  }
  return true;
}

std::map<std::string, int> index_by(const std::vector<TrackFile>& tracks,
                                    std::string (*key)(std::string_view)) {
  std::map<std::string, int> indices;
  for (int index = 0; index < std::ssize(tracks); ++index) {
    indices.emplace(key(tracks[index].name), index);
  }
  return indices;
}

/// The name in lower case, with each word that names a strand turned into its opposite.
std::string on_other_strand(std::string_view name) {
  constexpr std::array<std::string_view, 10> words = {
      "plus", "minus", "fwd", "rev", "forward", "reverse", "watson", "crick", "+", "-"};
  const std::string lower = lower_case(name);
  std::string other;
  for (std::size_t start = 0; start < lower.size();) {
    const std::size_t end = std::min(lower.find_first_of("._- ", start + 1), lower.size());
    const std::string_view word = std::string_view(lower).substr(start, end - start);
    const std::size_t place = std::ranges::find(words, word) - words.begin();
    other.append(place < words.size() ? words[place ^ 1] : word).append(lower, end, 1);
    start = end + 1;
  }
  return other;
}

}  // namespace

std::vector<TrackFile> find_tracks(const std::vector<std::string>& sources) {
  std::vector<fs::path> paths;
  std::vector<fs::path> lists;
  for (const std::string& source : sources) {
    if (!fs::is_directory(source)) {
      (interval_format(source) ? paths : lists).emplace_back(source);
      continue;
    }
    const std::size_t before = paths.size();
    const std::vector<std::string> others = add_folder(source, paths);
    if (paths.size() == before) throw InputError(source, "holds no tracks", formats);
    if (!others.empty()) log_info("{}: not taken as tracks: {}", source, list_some(others));
  }
  std::ranges::sort(paths);
  PathsByName by_name;
  bool picked = false;
  for (const fs::path& list : lists) picked = add_list(list, paths, by_name) || picked;
  if (picked) paths.clear();
  for (const fs::path& path : paths) add_track(path, by_name);
  std::vector<TrackFile> tracks;
  tracks.reserve(by_name.size());
  for (const auto& [name, path] : by_name) tracks.push_back({name, path});
  return tracks;
}

std::vector<std::string> read_track_names(const fs::path& list,
                                          const std::vector<std::string>& known) {
  const std::set<std::string> is_known(known.begin(), known.end());
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const auto& [text, line] : read_list(list)) {
    const bool is_path = !is_known.contains(text) && interval_format(text);
    const std::string name = is_path ? format_stem(text) : text;
    if (seen.insert(name).second) names.push_back(name);
  }
  return names;
}

std::vector<TrackFile> select_tracks(const std::vector<TrackFile>& tracks,
                                     const std::vector<std::string>& names) {
  const auto indices = index_by(tracks, [](std::string_view name) { return std::string(name); });
  std::vector<TrackFile> selected;
  std::vector<std::string> missing;
  for (const std::string& name : names) {
    if (const auto found = indices.find(name); found != indices.end()) {
      selected.push_back(tracks[found->second]);
    } else {
      missing.push_back(name);
    }
  }
  if (missing.empty()) return selected;
  throw Error(fmt::format("{} of the {} tracks needed are missing: {}", missing.size(),
                          names.size(), list_some(missing)),
              "give files of these names with --tracks");
}

std::vector<int> strand_mates(const std::vector<TrackFile>& tracks) {
  const auto indices = index_by(tracks, lower_case);
  std::vector<int> mates;
  for (int index = 0; index < std::ssize(tracks); ++index) {
    const std::string& name = tracks[index].name;
    const auto mate = indices.find(on_other_strand(name));
    const bool is_paired = mate != indices.end() && indices.at(lower_case(name)) == index;
    mates.push_back(is_paired ? mate->second : index);
  }
  return mates;
}

}  // namespace locusfit
