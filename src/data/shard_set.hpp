#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "store/dataset.hpp"

namespace locusfit {

/// Some windows, shard by shard. Safe to share between threads.
class ShardSet {
 public:
  using Reader = std::function<Shard(std::size_t)>;

  /// Shards stay in memory once read if all of them fit into `cache_bytes`.
  ShardSet(Schema schema, SplitInfo info, Reader read, std::int64_t cache_bytes);
  ShardSet(const Dataset& data, Split split, std::int64_t cache_bytes);
  ShardSet(const Schema& schema, const Shard& shard);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const SplitInfo& info() const { return info_; }
  [[nodiscard]] std::size_t shards() const { return info_.shards.size(); }
  [[nodiscard]] std::size_t samples() const { return first_samples_.back(); }
  /// The number of windows in the shards before this one.
  [[nodiscard]] std::size_t first_sample(std::size_t shard) const { return first_samples_[shard]; }

  [[nodiscard]] std::shared_ptr<const Shard> load(std::size_t shard) const;

  /// These windows as if they had been prepared with only the named tracks. This set must outlive
  /// the result. Throws an Error if it lacks one of them.
  [[nodiscard]] ShardSet with_tracks(const std::vector<std::string>& names,
                                     std::int64_t cache_bytes) const;

 private:
  Schema schema_;
  SplitInfo info_;
  Reader read_;
  std::vector<std::size_t> first_samples_ = {0};
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<const Shard>> cache_;  // Empty if they do not fit.
};

}  // namespace locusfit
