#pragma once

#include <functional>
#include <vector>

#include "core/thread_pool.hpp"
#include "data/shard_set.hpp"

namespace locusfit {

/// The training windows that baselines learn from, dealt into folds.
///
/// If there are more than `most`, they are a random draw in which the rarer class keeps up to half
/// of the places. Windows that overlap or copy each other share a fold.
class TrainingSample {
 public:
  /// The windows must outlive the sample.
  TrainingSample(const ShardSet& windows, std::size_t most, int folds);

  [[nodiscard]] const Schema& schema() const { return windows_.schema(); }
  [[nodiscard]] std::size_t size() const { return folds_.size(); }
  [[nodiscard]] std::span<const int> folds() const { return folds_; }
  [[nodiscard]] std::span<const std::uint8_t> labels(std::size_t label) const {
    return labels_[label];
  }
  /// How much the draw has raised the log-odds of a positive.
  [[nodiscard]] float log_odds_shift() const { return log_odds_shift_; }

  /// Calls `visit(shard, row, place in the sample)` for every window.
  void for_each(ThreadPool& pool,
                const std::function<void(const Shard&, std::size_t, std::size_t)>& visit) const;

 private:
  const ShardSet& windows_;
  std::vector<std::vector<std::uint32_t>> rows_;  // Of each shard.
  std::vector<std::vector<std::uint8_t>> labels_;
  std::vector<int> folds_;
  float log_odds_shift_ = 0;
};

}  // namespace locusfit
