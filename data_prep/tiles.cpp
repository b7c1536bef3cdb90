#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "core/error.hpp"
#include "data_prep/window_sources.hpp"
#include "genome/input_path.hpp"

namespace locusfit {
namespace {

void read_labels(const PrepareConfig& config, WindowSet& set) {
  for (const std::string& path : config.labels) {
    const std::string name = format_stem(path);
    if (std::ranges::count(set.schema.labels, name) > 0) {
      throw InputError(path, "has the name of another label file", "rename one of them");
    }
    const std::vector<Interval> rows = set.read_places(path);
    const auto empty =
        std::ranges::count_if(rows, [](Interval row) { return row.start == row.end; });
    if (empty > 0) {
      set.notes.push_back(
          fmt::format("{}: {} rows end where they start, so they label no base", path, empty));
    }
    set.schema.labels.push_back(name);
    set.sites.push_back(IntervalSet(rows).without(set.blacklist));
  }
}

}  // namespace

void cut_tiles(const PrepareConfig& config, WindowSet& set) {
  set.schema.per_base = true;
  read_labels(config, set);
  const Chromosomes& chromosomes = set.genome.chromosomes();
  const int tile = set.schema.window;
  std::vector<std::int64_t> first_tiles = {0};  // Of each chromosome.
  for (const std::int64_t length : chromosomes.lengths()) {
    first_tiles.push_back(first_tiles.back() + (length + tile - 1) / tile);
  }
  require_few_enough(first_tiles.back());
  for (int chromosome = 0; chromosome < chromosomes.size(); ++chromosome) {
    for (std::int64_t start = 0; start < chromosomes.length(chromosome); start += tile) {
      set.windows.push_back({chromosome, start});
    }
  }

  std::vector<int> labels(set.sites.size());  // The rarest last, so that it decides a tile's kind.
  std::iota(labels.begin(), labels.end(), 0);
  std::ranges::sort(labels, std::greater(), [&](int label) {
    return std::pair(set.sites[label].intervals().size(), label);
  });
  for (const int label : labels) {
    for (const Interval& site : set.sites[label].intervals()) {
      for (std::int64_t index = site.start / tile; index * tile < site.end; ++index) {
        set.windows[first_tiles[site.chromosome] + index].kind = 1 + label;
      }
    }
  }

  set.exclude_chromosomes(config);
  set.remove_if("wholly on the blacklist", [&](const Window& window) {
    Interval place = set.place(window);
    place.end = std::min(place.end, chromosomes.length(place.chromosome));
    const auto listed = set.blacklist.overlapping(place);
    return !listed.empty() && listed[0].start <= place.start && listed[0].end >= place.end;
  });
}

}  // namespace locusfit
