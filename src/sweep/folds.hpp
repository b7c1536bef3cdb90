#pragma once

#include <unordered_map>

#include "train/trainer.hpp"

namespace locusfit {

/// One round of a cross-validation.
struct FoldData {
  TrainingData training;  // Validates on the next fold, and learns from all the others.
  ShardSet held_out;      // Plays no part in training, stopping or scaling tracks.
};

/// Deals the training and validation windows into folds that each get their share of positives.
///
/// A group of windows that overlap or copy each other stays in one fold, and `prepare` has already
/// kept every window's shifts away from other groups, so the folds leak nothing.
class Folds {
 public:
  /// Reads every shard once. Throws an Error if a fold would lack a class. The data must outlive
  /// this object and what it returns.
  Folds(const TrainingData& data, int count);

  [[nodiscard]] std::unique_ptr<FoldData> hold_out(int fold, std::int64_t cache_bytes) const;

 private:
  [[nodiscard]] std::size_t shards() const { return data_.train.shards() + data_.valid.shards(); }
  [[nodiscard]] std::shared_ptr<const Shard> load(std::size_t shard) const;
  /// The windows of a shard that lie in the folds marked.
  [[nodiscard]] Shard select(std::size_t shard, const std::vector<bool>& folds) const;
  [[nodiscard]] Schema rescaled(const std::vector<bool>& folds) const;
  [[nodiscard]] ShardSet subset(const Schema& schema, const std::vector<bool>& folds,
                                std::int64_t cache_bytes) const;

  const TrainingData& data_;
  int count_;
  std::unordered_map<std::int64_t, int> fold_of_group_;
};

}  // namespace locusfit
