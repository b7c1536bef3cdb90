#include "data_prep/prepare.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "data_prep/negatives.hpp"
#include "data_prep/notes.hpp"
#include "data_prep/output.hpp"
#include "data_prep/shards.hpp"
#include "data_prep/split.hpp"
#include "data_prep/window_sources.hpp"
#include "genome/input_path.hpp"
#include "genome/interval_file.hpp"
#include "store/manifest.hpp"

namespace locusfit {
namespace {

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
  if (!config.has_genome()) {
    team.world.together([&] { read_fasta_windows(config, workspace.folder, set); });
    return set;
  }
  const bool tiled = !config.labels.empty();
  if (config.window == 0) {
    set.schema.window = tiled ? PrepareConfig::default_tile : PrepareConfig::default_window;
  }
  if (!config.genome.empty())
    set.genome = Genome::read(config.genome, workspace, std::min(team.pool.size(), 8));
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

Manifest build(const PrepareConfig& config, const std::vector<TrackFile>& track_files,
               const fs::path& folder, const Workspace& workspace, const Team& team) {
  WindowSet set = gather_windows(config, workspace, team);
  team.world.together([&] { require_one_class_each(set); });
  assign_splits(config.split, config.seed, team, set);
  team.world.together([&] { require_both_classes(set); });
  note_windows(set);

  const TrackStore tracks(track_files, set.genome.chromosomes(), team.pool, workspace);
  set.add_notes(tracks.notes());
  const std::vector<int> mates = strand_mates(track_files);
  for (std::size_t track = 0; track < track_files.size(); ++track) {
    set.schema.tracks.push_back({.name = track_files[track].name, .mate = mates[track]});
  }
  Manifest manifest = write_shards(folder, config, set, tracks, team);
  manifest.notes = std::move(set.notes);
  note_content(manifest);
  return manifest;
}

}  // namespace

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
