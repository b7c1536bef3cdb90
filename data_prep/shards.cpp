#include "data_prep/shards.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "core/log.hpp"
#include "core/pages.hpp"
#include "core/random.hpp"
#include "store/shard_file.hpp"

namespace locusfit {
namespace {

struct ShardPlan {
  Split split;
  std::size_t index;         // Within the split.
  std::vector<int> windows;  // In the genome's order.
};

void append_clipped(std::span<const Interval> intervals, const Interval& place, int channel,
                    std::vector<Run>& runs) {
  for (const Interval& interval : intervals) {
    runs.push_back({static_cast<int>(std::max(interval.start, place.start) - place.start),
                    static_cast<int>(std::min(interval.end, place.end) - place.start), channel, 1});
  }
}

/// The blacklist and what lies beyond the chromosome, within `place`.
IntervalSet masked_in(const Interval& place, const WindowSet& set) {
  const auto listed = set.blacklist.overlapping(place);
  std::vector<Interval> masked(listed.begin(), listed.end());
  masked.push_back({place.chromosome, place.start, 0});
  masked.push_back(
      {place.chromosome, set.genome.chromosomes().length(place.chromosome), place.end});
  return IntervalSet(std::move(masked));
}

void append_window(const Window& window, const WindowSet& set, const TrackStore& tracks,
                   Shard& shard) {
  shard.names.push_back(set.name(window));
  shard.chromosomes.push_back(window.chromosome);
  shard.starts.push_back(window.start);
  shard.groups.push_back(window.group);
  shard.min_shifts.push_back(window.min_shift);
  shard.max_shifts.push_back(window.max_shift);
  if (set.schema.has_sequence) {
    const std::vector<Base> bases = set.stored_bases(window);
    shard.bases.insert(shard.bases.end(), bases.begin(), bases.end());
  }
  const Interval stored = set.place(window, set.schema.flank);
  if (!set.schema.per_base) shard.labels.push_back(window.kind);
  for (int label = 0; label < std::ssize(set.sites); ++label) {
    shard.labels.push_back(set.sites[label].overlaps(set.place(window)) ? 1 : 0);
    append_clipped(set.sites[label].overlapping(stored), stored, label, shard.sites.runs);
  }
  if (window.record < 0) {
    tracks.append_runs(stored.chromosome, stored.start, stored.end, shard.tracks.runs);
    append_clipped(masked_in(stored, set).intervals(), stored, 0, shard.masked.runs);
  }
  for (RunLists* lists : {&shard.tracks, &shard.sites, &shard.masked}) lists->finish_window();
}

/// The mean size of some windows, which says how many fit into a shard.
double bytes_per_window(std::span<const int> windows, const WindowSet& set,
                        const TrackStore& tracks) {
  const std::size_t count = std::min<std::size_t>(windows.size(), 64);
  double bytes = 0;
  for (std::size_t sample = 0; sample < count; ++sample) {
    Shard one;
    append_window(set.windows[windows[sample * windows.size() / count]], set, tracks, one);
    bytes += describe_shard(one).bytes;
  }
  return bytes / count;
}

/// Deals each split's windows like cards, shuffled within their kinds, so that every shard is a
/// fair sample of the split.
std::vector<ShardPlan> plan_shards(const PrepareConfig& config, const WindowSet& set,
                                   const TrackStore& tracks) {
  std::vector<ShardPlan> plans;
  for (const Split split : all_splits) {
    std::vector<int> deck;
    for (int index = 0; index < std::ssize(set.windows); ++index) {
      if (set.windows[index].split == split) deck.push_back(index);
    }
    const RandomKey key = RandomKey(config.seed).at("shards");
    std::vector<std::tuple<int, std::uint64_t, int>> order;
    order.reserve(deck.size());
    for (const int index : deck)
      order.emplace_back(set.windows[index].kind, key.at(index).bits(), index);
    std::ranges::sort(order);
    std::ranges::copy(order | std::views::elements<2>, deck.begin());
    const double megabytes = bytes_per_window(deck, set, tracks) * deck.size() / 1e6;
    const std::size_t shards =
        std::clamp<double>(std::ceil(megabytes / config.shard_megabytes), 1, deck.size());
    for (std::size_t index = 0; index < shards; ++index) {
      ShardPlan& plan = plans.emplace_back(ShardPlan{split, index, {}});
      for (std::size_t card = index; card < deck.size(); card += shards) {
        plan.windows.push_back(deck[card]);
      }
      std::ranges::sort(plan.windows);
    }
  }
  return plans;
}

/// Sums over some shards, in one flat array that ranks can exchange.
class Totals {
 public:
  explicit Totals(const Schema& schema)
      : schema_(&schema), values_(track_slot(static_cast<int>(schema.tracks.size()))) {}

  std::vector<double>& values() { return values_; }

  void add(Split split, const Shard& shard) {
    SplitInfo counts;
    count_labels(*schema_, shard, counts);
    double* next = &values_[split_slot(static_cast<int>(split))];
    *next++ += counts.scored_bases;
    for (const std::int64_t count : counts.label_positives) *next++ += count;
    for (const std::int64_t count : counts.label_bases) *next++ += count;
    if (split != Split::Train) return;
    for (const Run& run : shard.tracks.runs) {
      const double bases = bases_in_window(*schema_, run);
      values_[track_slot(run.channel)] += bases;
      values_[track_slot(run.channel) + 1] += bases * run.value * run.value;
    }
  }

  void fill(Manifest& manifest) const {
    const std::size_t labels = schema_->labels.size();
    for (int split = 0; split < std::ssize(all_splits); ++split) {
      const double* first = &values_[split_slot(split)];
      manifest.splits[split].scored_bases = first[0];
      manifest.splits[split].label_positives.assign(first + 1, first + 1 + labels);
      manifest.splits[split].label_bases.assign(first + 1 + labels, first + 1 + 2 * labels);
    }
    for (int track = 0; track < std::ssize(schema_->tracks); ++track) {
      manifest.schema.tracks[track].scale =
          track_scale(values_[track_slot(track)], values_[track_slot(track) + 1]);
    }
  }

 private:
  /// Scored bases, then each label's windows, then each label's bases.
  [[nodiscard]] std::size_t split_slot(int split) const {
    return split * (1 + 2 * schema_->labels.size());
  }
  /// Training bases where the track is not zero, then the sum of their squares.
  [[nodiscard]] std::size_t track_slot(int track) const {
    return split_slot(all_splits.size()) + 2 * track;
  }

  const Schema* schema_;
  std::vector<double> values_;
};

}  // namespace

Manifest write_shards(const fs::path& folder, const PrepareConfig& config, const WindowSet& set,
                      const TrackStore& tracks, const Team& team) {
  const std::vector<ShardPlan> plans = plan_shards(config, set, tracks);
  // Sums are taken within a fixed number of lanes and then across them, so that their rounding
  // does not depend on who wrote which shard. A lane reports its shards' entries, then its sums.
  const std::size_t lanes = std::min<std::size_t>(plans.size(), 512);
  ProgressBar progress("writing", "windows", std::ssize(set.windows));
  const auto write_lane = [&](std::size_t lane, std::vector<double>& report) {
    Totals totals(set.schema);
    const Range mine = share_of(plans.size(), lane, lanes);
    for (const ShardPlan& plan : std::span(plans).subspan(mine.begin, mine.size())) {
      Shard shard;
      if (set.schema.has_sequence) {
        shard.bases.reserve(plan.windows.size() * set.schema.stored_length());
        prefault(shard.bases.data(), shard.bases.capacity());
      }
      for (const int index : plan.windows) append_window(set.windows[index], set, tracks, shard);
      const ShardInfo info =
          write_shard(folder / shard_file_name(plan.split, plan.index), set.schema, shard);
      report.insert(report.end(),
                    {double(info.positives), double(info.bytes), double(info.checksum)});
      totals.add(plan.split, shard);
      progress.advance(info.samples * team.world.size());
    }
    report.insert(report.end(), totals.values().begin(), totals.values().end());
  };
  const std::vector<double> reports = team.collect<double>(lanes, write_lane);

  Manifest manifest{.schema = set.schema,
                    .chromosomes = set.genome.chromosomes().names(),
                    .chromosome_lengths = set.genome.chromosomes().lengths()};
  Totals totals(set.schema);
  auto next = reports.begin();
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const Range theirs = share_of(plans.size(), lane, lanes);
    for (const ShardPlan& plan : std::span(plans).subspan(theirs.begin, theirs.size())) {
      ShardInfo info{shard_file_name(plan.split, plan.index), std::ssize(plan.windows)};
      info.positives = *next++;
      info.bytes = *next++;
      info.checksum = *next++;
      manifest.splits[static_cast<int>(plan.split)].shards.push_back(info);
    }
    for (double& total : totals.values()) total += *next++;
  }
  totals.fill(manifest);
  return manifest;
}

}  // namespace locusfit
