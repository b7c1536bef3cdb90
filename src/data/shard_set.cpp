#include "data/shard_set.hpp"

#include <limits>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "store/shard_file.hpp"

namespace locusfit {
namespace {

SplitInfo describe_alone(const Schema& schema, const Shard& shard) {
  SplitInfo info{.shards = {describe_shard(shard)}};
  count_labels(schema, shard, info);
  return info;
}

/// `channels` has each track's new channel, or -1 to drop it.
Shard renumber_tracks(Shard shard, const std::vector<int>& channels) {
  RunLists kept;
  for (std::size_t row = 0; row < shard.size(); ++row) {
    for (Run run : shard.tracks[row]) {
      run.channel = channels[run.channel];
      if (run.channel >= 0) kept.runs.push_back(run);
    }
    kept.finish_window();
  }
  shard.tracks = std::move(kept);
  return shard;
}

}  // namespace

ShardSet::ShardSet(Schema schema, SplitInfo info, Reader read, std::int64_t cache_bytes)
    : schema_(std::move(schema)), info_(std::move(info)), read_(std::move(read)) {
  for (const ShardInfo& shard : info_.shards) {
    first_samples_.push_back(samples() + shard.samples);
    cache_bytes -= shard.bytes;
  }
  if (cache_bytes >= 0) cache_.resize(shards());
}

ShardSet::ShardSet(const Dataset& data, Split split, std::int64_t cache_bytes)
    : ShardSet(
          data.schema(), data.manifest()[split],
          [data, split](std::size_t shard) { return data.read(split, shard); }, cache_bytes) {}

ShardSet::ShardSet(const Schema& schema, const Shard& shard)
    : ShardSet(
          schema, describe_alone(schema, shard), [shard](std::size_t) { return shard; },
          std::numeric_limits<std::int64_t>::max()) {}

std::shared_ptr<const Shard> ShardSet::load(std::size_t shard) const {
  if (cache_.empty()) return std::make_shared<Shard>(read_(shard));
  const std::scoped_lock lock(mutex_);
  if (!cache_[shard]) cache_[shard] = std::make_shared<Shard>(read_(shard));
  return cache_[shard];
}

ShardSet ShardSet::with_tracks(const std::vector<std::string>& names,
                               std::int64_t cache_bytes) const {
  std::set<std::string> wanted(names.begin(), names.end());
  Schema schema = schema_;
  schema.tracks.clear();
  std::vector<int> channels;
  for (const TrackInfo& track : schema_.tracks) {
    const bool kept = wanted.erase(track.name) > 0;
    channels.push_back(kept ? static_cast<int>(schema.tracks.size()) : -1);
    if (kept) schema.tracks.push_back(track);
  }
  if (!wanted.empty()) {
    throw Error(fmt::format("the data lacks {} of the listed tracks, the first being '{}'",
                            wanted.size(), *wanted.begin()),
                "list only tracks that it was prepared with");
  }
  for (int channel = 0; TrackInfo& track : schema.tracks) {
    track.mate = channels[track.mate] < 0 ? channel : channels[track.mate];
    ++channel;
  }
  return {schema, info_,
          [this, channels](std::size_t shard) { return renumber_tracks(*load(shard), channels); },
          cache_bytes};
}

}  // namespace locusfit
