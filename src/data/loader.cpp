#include "data/loader.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace locusfit {
namespace {

/// An unknown base stays unknown.
void mutate(std::span<Base> bases, double share, RandomKey key) {
  const auto count = std::llround(share * static_cast<double>(bases.size()));
  for (std::int64_t draw = 0; draw < count; ++draw) {
    const std::uint64_t choice = key.at(draw).below(4 * bases.size());
    Base& base = bases[choice / 4];
    if (base != unknown_base) base = static_cast<Base>(choice % 4);
  }
}

}  // namespace

Loader::Loader(const Plan& plan, const ShardSet& shards, const LoaderSettings& settings)
    : shards_(shards), settings_(settings), encoder_(plan, shards.schema(), shards.schema()) {
  const auto positives = static_cast<double>(shards.info().positives());
  const double wanted = settings.augment.negatives_per_positive * positives;
  const double negatives = static_cast<double>(shards.samples()) - positives;
  if (wanted > 0 && wanted < negatives) negative_rate_ = wanted / negatives;
  for (std::size_t shard = 0; shard < shards.shards(); ++shard) {
    samples_per_epoch_ += shards.info().shards[shard].positives + kept_negatives(shard);
  }
}

Range Loader::samples_of(std::size_t step) const {
  return {step * settings_.batch, std::min((step + 1) * settings_.batch, samples_per_epoch_)};
}

std::size_t Loader::kept_negatives(std::size_t shard) const {
  const ShardInfo& info = shards_.info().shards[shard];
  return std::llround(
      std::ceil(negative_rate_ * static_cast<double>(info.samples - info.positives)));
}

Loader::Pool Loader::fill_pool(const PoolPlan& plan, RandomKey key) const {
  Pool pool;
  for (const std::size_t index : plan.shards) {
    const Shard& shard = *pool.shards.emplace_back(shards_.load(index));
    std::vector<Sample> negatives;
    for (std::uint32_t row = 0; row < shard.size(); ++row) {
      (shard.is_positive(row) ? pool.samples : negatives)
          .push_back({&shard, row, 1, shards_.first_sample(index) + row});
    }
    const std::size_t kept = kept_negatives(index);
    key.at("negatives").at(index).shuffle(std::span(negatives));
    for (Sample sample : std::span(negatives).first(kept)) {
      sample.weight = static_cast<float>(negatives.size()) / static_cast<float>(kept);
      pool.samples.push_back(sample);
    }
  }
  key.at("pool").at(plan.samples.begin).shuffle(std::span(pool.samples));
  return pool;
}

void Loader::start_epoch(int epoch) {
  next_pool_ = {};
  pooled_ = {};
  epoch_ = epoch;
  epoch_key_ = RandomKey(settings_.seed).at("epoch").at(epoch);
  std::vector<std::size_t> order(shards_.shards());
  std::iota(order.begin(), order.end(), 0);
  epoch_key_.at("shards").shuffle(std::span(order));

  plans_.assign(1, {});
  std::int64_t bytes = 0;
  for (const std::size_t shard : order) {
    const ShardInfo& info = shards_.info().shards[shard];
    if (bytes > 0 && bytes + info.bytes > settings_.pool_bytes) {
      const std::size_t place = plans_.back().samples.end;
      plans_.push_back({{}, {place, place}});
      bytes = 0;
    }
    bytes += info.bytes;
    plans_.back().shards.push_back(shard);
    plans_.back().samples.end += info.positives + kept_negatives(shard);
  }
}

const Loader::Sample& Loader::sample_at(std::size_t place) {
  if (place < pooled_.begin || place >= pooled_.end) {
    const auto plan = std::ranges::upper_bound(plans_, place, {},
                                               [](const PoolPlan& p) { return p.samples.end; });
    const bool read_ahead = next_pool_.valid() && plan->samples.begin == pooled_.end;
    pool_ = {};  // First, so that no more than two pools are ever in memory.
    pool_ = read_ahead ? next_pool_.get() : fill_pool(*plan, epoch_key_);
    pooled_ = plan->samples;
    next_pool_ = plan + 1 == plans_.end() ? std::future<Pool>()
                                          : std::async(std::launch::async, &Loader::fill_pool, this,
                                                       plan[1], epoch_key_);
  }
  return pool_.samples[place - pooled_.begin];
}

void Loader::add(const Sample& sample, std::size_t batch_size) {
  const Augmentation& augment = settings_.augment;
  const RandomKey key = epoch_key_.at(sample.id);
  const int least = std::max(-augment.shift, sample.shard->min_shifts[sample.row]);
  const int most = std::min(augment.shift, sample.shard->max_shifts[sample.row]);
  const View view{.shard = *sample.shard,
                  .row = sample.row,
                  .shift = least + static_cast<int>(key.at("shift").below(most - least + 1)),
                  .reversed = augment.reverse_complement && key.at("strand").below(2) == 1,
                  .track_dropout = augment.track_dropout,
                  .dropped_tracks = key.at("tracks")};
  // The weights' mean is then 1, so a step's loss estimates the mean loss of the whole split.
  const double share = 1.0 * samples_per_epoch_ / shards_.samples() / batch_size;
  const std::size_t first_base = batch_.bases.size();
  encoder_.add_input(batch_, view);
  mutate(std::span(batch_.bases).subspan(first_base), augment.mutation, key.at("mutation"));
  encoder_.add_targets(batch_, view, static_cast<float>(sample.weight * share));
  batch_.dropout_keys.push_back(static_cast<std::uint32_t>(key.at("dropout").bits()));
}

const Batch& Loader::batch(int epoch, std::size_t step) {
  if (epoch != epoch_) start_epoch(epoch);
  const Range all = samples_of(step);
  const Range mine = share_of(all.size(), settings_.rank, settings_.ranks);
  static const Batch empty;
  batch_ = empty;  // A copy keeps the buffers.
  for (std::size_t i = mine.begin; i < mine.end; ++i) add(sample_at(all.begin + i), all.size());
  return batch_;
}

}  // namespace locusfit
