#include "data_prep/prepare.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "core/error.hpp"
#include "data_prep/negatives.hpp"
#include "data_prep/output.hpp"
#include "data_prep/shards.hpp"
#include "data_prep/split.hpp"
#include "genome/interval_file.hpp"
#include "genome/text_file.hpp"
#include "store/manifest.hpp"

namespace locusfit {
namespace {

bool has_genome(const PrepareConfig& config) {
  return !config.genome.empty() || !config.chrom_sizes.empty();
}

/// Finds a mistyped path before the genome is read.
void require_inputs(const PrepareConfig& config) {
  std::vector<std::string> paths = config.labels;
  paths.insert(paths.end(), {config.positives, config.negatives, config.domains, config.blacklist});
  for (const std::string& path : paths) {
    if (!path.empty()) require_local(path);
  }
  require_vacant(config.output);
}

Workspace share_between_ranks(const fs::path& folder, const World& world) {
  return {folder, world.rank(), world.size(), [&world](const Workspace::Work& work) {
            std::string result;
            world.together([&] { result = work(); });
            return world.gather_bytes(result);
          }};
}

WindowSet gather_windows(const PrepareConfig& config, const Workspace& workspace,
                         const Team& team) {
  WindowSet set;
  set.schema = {config.window, config.flank, config.chrom_sizes.empty()};
  if (!has_genome(config)) {
    team.world.together([&] { read_fasta_windows(config, workspace.folder, set); });
    return set;
  }
  const bool tiled = !config.labels.empty();
  if (config.window == 0) {
    set.schema.window = tiled ? PrepareConfig::default_tile : PrepareConfig::default_window;
  }
  if (!config.genome.empty()) set.genome = Genome::read(config.genome, workspace);
  set.note_unknown_bases(config.genome, set.genome.unknown_bases());
  std::optional<IntervalSet> room;
  team.world.together([&] {
    if (!config.chrom_sizes.empty()) set.genome = Genome(Chromosomes::read(config.chrom_sizes));
    if (!config.blacklist.empty()) {
      IntervalFile file = read_intervals(config.blacklist, set.genome.chromosomes());
      set.blacklist = IntervalSet(std::move(file.intervals));
      set.add_notes(file.notes);
    }
    if (tiled) {
      cut_tiles(config, set);
    } else {
      room = centre_windows(config, set);
    }
  });
  if (room) draw_negatives(config, *room, team, set);
  return set;
}

void require_one_class_each(const WindowSet& set) {
  const auto clash =
      std::ranges::adjacent_find(set.windows, [&](const auto& one, const auto& next) {
        return one.chromosome >= 0 && set.place(one) == set.place(next) && one.kind != next.kind;
      });
  if (clash == set.windows.end()) return;
  throw Error("the window " + set.name(*clash) + " is both a positive and a negative",
              "remove it from one of the two files");
}

/// Every tile may hold a site, since its other bases are the negatives then.
void require_both_classes(const WindowSet& set) {
  std::array<std::array<std::int64_t, 2>, all_splits.size()> counts{};
  for (const Window& window : set.windows) {
    ++counts[static_cast<int>(window.split)][window.kind > 0 ? 1 : 0];
  }
  for (const Split split : all_splits) {
    const auto [negatives, positives] = counts[static_cast<int>(split)];
    if (positives > 0 && (negatives > 0 || set.schema.per_base)) continue;
    const auto size = [&](int index) { return counts[index][0] + counts[index][1]; };
    throw Error(fmt::format("the {} split would have {} positives and {} negatives (train, valid "
                            "and test have {}, {} and {} windows; left out: {})",
                            split_name(split), positives, negatives, size(0), size(1), size(2),
                            set.removals.empty() ? "none" : list_some(set.removals, 10)),
                "give more sites, hold out other chromosomes, or try --split random");
  }
}

void describe_windows(WindowSet& set) {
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
  for (const std::string& removal : set.removals)
    set.notes.push_back("windows left out: " + removal);
}

void describe_content(Manifest& manifest) {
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

Manifest build(const PrepareConfig& config, const std::vector<TrackFile>& track_files,
               const fs::path& folder, const Workspace& workspace, const Team& team) {
  WindowSet set = gather_windows(config, workspace, team);
  team.world.together([&] { require_one_class_each(set); });
  assign_splits(config.split, config.seed, team, set);
  team.world.together([&] { require_both_classes(set); });
  describe_windows(set);

  const TrackStore tracks(track_files, set.genome.chromosomes(), team.pool, workspace);
  set.add_notes(tracks.notes());
  const std::vector<int> mates = strand_mates(track_files);
  for (std::size_t track = 0; track < track_files.size(); ++track) {
    set.schema.tracks.push_back({.name = track_files[track].name, .mate = mates[track]});
  }
  Manifest manifest = write_shards(folder, config, set, tracks, team);
  manifest.notes = std::move(set.notes);
  describe_content(manifest);
  return manifest;
}

}  // namespace

void validate(const PrepareConfig& config) {
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw UsageError(rule, "see `locusfit prepare --help`");
  };
  const SplitConfig& split = config.split;
  require(config.positives.empty() + config.domains.empty() + config.labels.empty() == 2,
          "give exactly one of --positives, --domains and --labels");
  require(config.genome.empty() || config.chrom_sizes.empty(),
          "give --genome or --chrom-sizes, not both");
  require(config.chrom_sizes.empty() || !config.tracks.empty(),
          "--chrom-sizes gives no sequence, so it needs --tracks");
  require(has_genome(config) || (!config.positives.empty() && !config.negatives.empty()),
          "give --genome, or two FASTA files as --positives and --negatives");
  require(has_genome(config) || (config.tracks.empty() && config.blacklist.empty()),
          "--tracks and --blacklist need --genome, and sites as BED");
  require(config.labels.empty() || config.negatives.empty(),
          "--negatives does not go with --labels: every base outside a site is a negative");
  require(config.labels.size() <= max_labels, fmt::format("give at most {} labels", max_labels));
  require(config.window >= 0 && config.window <= max_window,
          fmt::format("a window or tile has 1 to {} bases", max_window));
  require(config.flank >= 0 && config.flank <= max_window,
          fmt::format("--flank is from 0 to {}", max_window));
  require(config.negative_ratio > 0 && config.negative_ratio <= 10'000,
          "--negative-ratio is above 0 and at most 10000");
  require(split.block >= 0, "--block cannot be negative");
  require(split.folds == 0 || (split.folds >= 2 && split.folds <= 100), "--folds is from 2 to 100");
  require(split.fold >= 0 && split.fold < std::max(split.folds, 1),
          "--fold counts from 0 and is less than --folds");
  require(split.folds == 0 || split.test_chromosomes.empty(),
          "--folds and --test-chroms both choose the test split: give one");
  require(config.shard_megabytes > 0 && config.shard_megabytes <= 1000,
          "--shard-mb is above 0 and at most 1000");
  require(config.threads >= 0 && config.threads <= 4096, "--threads is from 0 to 4096");
}

void prepare(const PrepareConfig& config, const World& world) {
  validate(config);
  std::vector<TrackFile> track_files;
  world.together([&] {
    require_inputs(config);
    track_files = find_tracks(config.tracks);
  });
  std::optional<StagedPath> staged;
  world.on_root([&] { fs::create_directories(staged.emplace(config.output).path() / "scratch"); });
  const fs::path folder = world.broadcast(staged ? staged->path().string() : "");
  ThreadPool pool(world.threads(config.threads));
  const Workspace workspace = share_between_ranks(folder / "scratch", world);
  const Manifest manifest = build(config, track_files, folder, workspace, {world, pool});
  world.together([] {});  // Every rank has closed its scratch files.
  world.together([&] {
    if (!staged) return;
    fs::remove_all(workspace.folder);
    write_manifest(folder, manifest);
    staged->publish();
  });
}

}  // namespace locusfit
