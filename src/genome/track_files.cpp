#include "genome/track_files.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "genome/interval_format.hpp"

namespace locusfit {
namespace {

constexpr const char* formats =
    "a track's name ends in .bw, .bigWig, .bedGraph, .bg, .bdg, .bed, .narrowPeak or .broadPeak, "
    "with .gz if it is gzipped";

void add_folder(const fs::path& folder, std::vector<fs::path>& paths) {
  const std::size_t before = paths.size();
  std::vector<std::string> others;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.filename().string().starts_with('.')) continue;
    if (interval_format(path)) {
      paths.push_back(path);
    } else {
      others.push_back(path.filename());
    }
  }
  if (paths.size() == before) throw InputError(folder, "holds no tracks", formats);
  std::ranges::sort(others);
  if (!others.empty()) log_info("{}: not taken as tracks: {}", folder.string(), list_some(others));
}

void add_list(const fs::path& list, std::vector<fs::path>& paths) {
  const std::size_t before = paths.size();
  LineReader lines(list);
  for (std::string_view line; lines.next(line);) {
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) {
      line = line.substr(1, line.size() - 2);
    }
    if (!interval_format(line)) {
      lines.fail("this file was read as a list of tracks, but " + excerpt(line) + " is not one",
                 formats);
    }
    // A list of what `ls tracks/*` printed is relative to where it was made and is being used.
    const fs::path beside = list.parent_path() / line;
    paths.push_back(fs::exists(beside) ? beside : fs::path(line));
    if (!fs::exists(paths.back()))
      lines.fail(beside.string() + " does not exist", "check the path");
  }
  if (paths.size() == before) throw InputError(list, "lists no tracks", "write one path a line");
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
  for (const std::string& source : sources) {
    if (fs::is_directory(source)) {
      add_folder(source, paths);
    } else if (interval_format(source)) {
      paths.emplace_back(source);
    } else {
      add_list(source, paths);
    }
  }
  if (paths.size() > max_tracks) {
    throw Error(fmt::format("{} tracks were given", paths.size()),
                fmt::format("give at most {}", max_tracks));
  }
  std::map<std::string, fs::path> by_name;
  for (const fs::path& path : paths) {
    require_local(path);
    const auto [taken, is_new] = by_name.emplace(format_stem(path), path);
    if (!is_new && fs::weakly_canonical(taken->second) != fs::weakly_canonical(path)) {
      throw InputError(path, "has the same track name as " + taken->second.string(),
                       "rename one of the files, or leave it out");
    }
  }
  std::vector<TrackFile> tracks;
  tracks.reserve(by_name.size());
  for (const auto& [name, path] : by_name) tracks.push_back({name, path});
  return tracks;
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
