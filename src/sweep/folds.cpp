#include "sweep/folds.hpp"

#include <algorithm>
#include <cmath>

#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "data_prep/deal.hpp"
#include "store/shard_file.hpp"

namespace locusfit {
namespace {

void copy_window(const Shard& from, std::size_t row, Shard& to) {
  const auto append = [](auto& values, const auto& more) {
    values.insert(values.end(), more.begin(), more.end());
  };
  to.names.push_back(from.names[row]);
  to.chromosomes.push_back(from.chromosomes[row]);
  to.starts.push_back(from.starts[row]);
  to.groups.push_back(from.groups[row]);
  to.min_shifts.push_back(from.min_shifts[row]);
  to.max_shifts.push_back(from.max_shifts[row]);
  append(to.bases, from.stored_bases(row));
  append(to.labels, from.labels_of(row));
  for (RunLists Shard::* lists : {&Shard::tracks, &Shard::sites, &Shard::masked}) {
    append((to.*lists).runs, (from.*lists)[row]);
    (to.*lists).finish_window();
  }
}

}  // namespace

Folds::Folds(const TrainingData& data, int count) : data_(data), count_(count) {
  std::map<std::int64_t, Unit> groups;
  for (std::size_t index = 0; index < shards(); ++index) {
    const auto shard = load(index);
    for (std::size_t row = 0; row < shard->size(); ++row) {
      ++groups[shard->groups[row]][shard->is_positive(row) ? 1 : 0];
    }
  }
  std::vector<Unit> units;
  units.reserve(groups.size());
  for (const auto& [group, unit] : groups) units.push_back(unit);
  const std::vector<int> folds =
      deal(units, std::vector<double>(count, 1.0 / count), RandomKey(0).at("folds"));

  std::vector<Unit> dealt(count);
  for (std::size_t index = 0; const auto& [group, unit] : groups) {
    const int fold = fold_of_group_[group] = folds[index++];
    dealt[fold].insert(unit.begin(), unit.end());
  }
  // A tile with a site has negative bases too.
  const auto is_usable = [&](const Unit& fold) {
    return fold.contains(1) && (fold.contains(0) || data.train.schema().per_base);
  };
  if (!std::ranges::all_of(dealt, is_usable)) {
    throw InputError(data.folder,
                     fmt::format("its {} independent groups of windows cannot give {} folds both "
                                 "positives and negatives",
                                 groups.size(), count),
                     "lower sweep.folds, or set it to 0");
  }
}

std::shared_ptr<const Shard> Folds::load(std::size_t shard) const {
  Watchdog::report("reading a shard");
  const std::size_t training = data_.train.shards();
  return shard < training ? data_.train.load(shard) : data_.valid.load(shard - training);
}

Shard Folds::select(std::size_t shard, const std::vector<bool>& folds) const {
  const auto whole = load(shard);
  Shard part;
  for (std::size_t row = 0; row < whole->size(); ++row) {
    if (folds[fold_of_group_.at(whole->groups[row])]) copy_window(*whole, row, part);
  }
  return part;
}

/// As TrackInfo::scale defines it, over these folds alone.
Schema Folds::rescaled(const std::vector<bool>& folds) const {
  Schema schema = data_.train.schema();
  std::vector<double> bases(schema.tracks.size());
  std::vector<double> squares(schema.tracks.size());
  for (std::size_t shard = 0; shard < shards() && !bases.empty(); ++shard) {
    const Shard part = select(shard, folds);
    for (const Run& run : part.tracks.runs) {
      const double length = bases_in_window(schema, run);
      bases[run.channel] += length;
      squares[run.channel] += length * run.value * run.value;
    }
  }
  for (std::size_t track = 0; track < bases.size(); ++track) {
    schema.tracks[track].scale = track_scale(bases[track], squares[track]);
  }
  return schema;
}

ShardSet Folds::subset(const Schema& schema, const std::vector<bool>& folds,
                       std::int64_t cache_bytes) const {
  SplitInfo info;
  std::vector<std::size_t> sources;
  for (std::size_t shard = 0; shard < shards(); ++shard) {
    const Shard part = select(shard, folds);
    if (part.size() == 0) continue;
    sources.push_back(shard);
    info.shards.push_back(describe_shard(part));
    count_labels(schema, part, info);
  }
  return {schema, info,
          [this, sources, folds](std::size_t shard) { return select(sources[shard], folds); },
          cache_bytes};
}

std::unique_ptr<FoldData> Folds::hold_out(int fold, std::int64_t cache_bytes) const {
  std::vector<bool> scored(count_);
  std::vector<bool> valid(count_);
  std::vector<bool> train(count_, true);
  scored[fold] = valid[(fold + 1) % count_] = true;
  train[fold] = train[(fold + 1) % count_] = false;
  const Schema schema = rescaled(train);
  // NOLINTNEXTLINE(modernize-make-unique): it would have to move the ShardSets, and they cannot.
  return std::unique_ptr<FoldData>(
      new FoldData{{data_.folder, fmt::format("{}-fold{}of{}", data_.id, fold + 1, count_),
                    subset(schema, train, cache_bytes), subset(schema, valid, cache_bytes / 4)},
                   subset(schema, scored, 0)});
}

}  // namespace locusfit
