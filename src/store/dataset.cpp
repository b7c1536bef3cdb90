#include "store/dataset.hpp"

#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "store/manifest.hpp"
#include "store/shard_file.hpp"

namespace locusfit {

std::string_view split_name(Split split) {
  constexpr std::array names = {"train", "valid", "test"};
  return names.at(static_cast<std::size_t>(split));
}

Split parse_split(std::string_view name) {
  for (const Split split : all_splits) {
    if (name == split_name(split)) return split;
  }
  throw UsageError("there is no split '" + std::string(name) + "'", "choose train, valid or test");
}

float track_scale(double bases, double squares) {
  const double scale = bases > 0 ? std::sqrt(bases / squares) : 0;
  return static_cast<float>(std::min<double>(scale, std::numeric_limits<float>::max()));
}

std::int64_t SplitInfo::samples() const {
  std::int64_t total = 0;
  for (const ShardInfo& shard : shards) total += shard.samples;
  return total;
}

std::int64_t SplitInfo::positives() const {
  std::int64_t total = 0;
  for (const ShardInfo& shard : shards) total += shard.positives;
  return total;
}

Dataset::Dataset(const fs::path& folder) : folder_(folder), manifest_(read_manifest(folder)) {}

Shard Dataset::read(Split split, std::size_t shard) const {
  return read_shard(folder_, manifest_, manifest_[split].shards.at(shard));
}

}  // namespace locusfit
