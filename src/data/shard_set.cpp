#include "data/shard_set.hpp"

#include <limits>
#include <utility>

#include "store/shard_file.hpp"

namespace locusfit {
namespace {

SplitInfo describe_alone(const Schema& schema, const Shard& shard) {
  SplitInfo info{.shards = {describe_shard(shard)}};
  count_labels(schema, shard, info);
  return info;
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

}  // namespace locusfit
