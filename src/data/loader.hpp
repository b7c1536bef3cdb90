#pragma once

#include <future>
#include <memory>
#include <vector>

#include "core/thread_pool.hpp"
#include "data/encoder.hpp"
#include "data/shard_set.hpp"

namespace locusfit {

/// The [augment] section of a config.
struct Augmentation {
  int shift = 100;  // Up to this many bases either way, as far as each window allows.
  bool reverse_complement = false;
  double mutation = 0;  // Bases drawn anew at random places, as a share of the window.
  double track_dropout = 0;
  /// An epoch takes about this many negative windows for each positive, weighted to stand for all
  /// negatives. With 0 it takes them all.
  double negatives_per_positive = 0;
};

struct LoaderSettings {
  Augmentation augment;
  int batch = 50;  // Over all ranks.
  std::uint64_t seed = 1;
  std::int64_t pool_bytes = 0;  // Of the shards that are shuffled together.
  int rank = 0;
  int ranks = 1;
};

/// Deals the training windows into batches. Step s of epoch e is a function of (settings, e, s),
/// and the ranks' parts of it join into the batch of a single rank.
///
/// An epoch goes through the shards in random order, a pool of them at a time, and shuffles each
/// pool's windows. The next pool is read in the background.
class Loader {
 public:
  /// The plan and the shards must outlive the loader.
  Loader(const Plan& plan, const ShardSet& shards, const LoaderSettings& settings);

  [[nodiscard]] std::size_t samples_per_epoch() const { return samples_per_epoch_; }
  [[nodiscard]] std::size_t steps_per_epoch() const {
    return (samples_per_epoch_ + settings_.batch - 1) / settings_.batch;
  }
  /// The places in an epoch's order of a step's windows, over all ranks.
  [[nodiscard]] Range samples_of(std::size_t step) const;

  /// This rank's part of a step; valid until the next call. Fastest with steps in order.
  const Batch& batch(int epoch, std::size_t step);

 private:
  struct Sample {
    const Shard* shard;
    std::uint32_t row;
    float weight;
    std::size_t id;  // Its place in the split.
  };
  struct Pool {
    std::vector<std::shared_ptr<const Shard>> shards;
    std::vector<Sample> samples;
  };
  struct PoolPlan {
    std::vector<std::size_t> shards;
    Range samples;
  };

  [[nodiscard]] std::size_t kept_negatives(std::size_t shard) const;
  [[nodiscard]] Pool fill_pool(const PoolPlan& plan, RandomKey key) const;
  void start_epoch(int epoch);
  const Sample& sample_at(std::size_t place);
  void add(const Sample& sample, std::size_t batch_size);

  const ShardSet& shards_;
  LoaderSettings settings_;
  Encoder encoder_;
  double negative_rate_ = 1;
  std::size_t samples_per_epoch_ = 0;

  int epoch_ = -1;
  RandomKey epoch_key_{0};
  std::vector<PoolPlan> plans_;
  Range pooled_;  // The places that `pool_` holds.
  Pool pool_;
  Batch batch_;
  std::future<Pool> next_pool_;  // Last, so that it ends before what it reads.
};

}  // namespace locusfit
