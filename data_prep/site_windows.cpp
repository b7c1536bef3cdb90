#include <algorithm>

#include "data_prep/window_sources.hpp"

namespace locusfit {
namespace {

void add_windows(const std::vector<Interval>& sites, int kind, WindowSet& set) {
  for (const Interval& site : sites) {
    set.windows.push_back(
        {site.chromosome, (site.start + site.end - set.schema.window) >> 1, kind});
  }
}

std::vector<Interval> edges_of(const std::vector<Interval>& domains) {
  std::vector<Interval> edges;
  for (const Interval& domain : domains) {
    edges.push_back({domain.chromosome, domain.start, domain.start});
    edges.push_back({domain.chromosome, domain.end, domain.end});
  }
  return edges;
}

/// The domains or, without any, the genome; less the sites, every base that a positive window
/// can be shifted onto, the blacklist and the excluded chromosomes.
IntervalSet room_for_negatives(const PrepareConfig& config, std::vector<Interval> room,
                               std::vector<Interval> avoided, const WindowSet& set) {
  const Chromosomes& chromosomes = set.genome.chromosomes();
  const std::vector<bool> excluded = set.named(config.excluded_chromosomes, "--exclude-chroms");
  for (int index = 0; index < chromosomes.size(); ++index) {
    const Interval whole = {index, 0, chromosomes.length(index)};
    if (config.domains.empty()) room.push_back(whole);
    if (excluded[index]) avoided.push_back(whole);
  }
  for (const Window& window : set.windows) avoided.push_back(set.place(window, set.schema.flank));
  return IntervalSet(std::move(room))
      .without(IntervalSet(std::move(avoided)))
      .without(set.blacklist);
}

}  // namespace

std::optional<IntervalSet> centre_windows(const PrepareConfig& config, WindowSet& set) {
  const bool from_domains = !config.domains.empty();
  set.schema.labels = {from_domains ? "boundary" : "positive"};
  const auto domains = from_domains ? set.read_places(config.domains) : std::vector<Interval>();
  const auto sites = from_domains ? edges_of(domains) : set.read_places(config.positives);
  add_windows(sites, 1, set);
  std::optional<IntervalSet> room;
  if (config.negatives.empty()) {
    room = room_for_negatives(config, domains, sites, set);
  } else {
    add_windows(set.read_places(config.negatives), 0, set);
  }
  std::ranges::sort(set.windows);
  set.windows.erase(std::unique(set.windows.begin(), set.windows.end()), set.windows.end());
  require_few_enough(std::ssize(set.windows));
  set.exclude_chromosomes(config);
  set.remove_if("that touch the blacklist",
                [&](const Window& window) { return set.blacklist.overlaps(set.place(window)); });
  return room;
}

}  // namespace locusfit
