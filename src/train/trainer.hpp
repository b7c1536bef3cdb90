#pragma once

#include <limits>
#include <memory>

#include "core/log.hpp"
#include "infer/split_scores.hpp"
#include "train/run_folder.hpp"
#include "train/training_loop.hpp"

namespace locusfit {

/// The windows that a run learns from and chooses on. Several runs may share them.
struct TrainingData {
  fs::path folder;
  std::string id;
  ShardSet train;
  ShardSet valid;

  static TrainingData open(const Dataset& data, std::int64_t cache_bytes);
};

/// A loss that is no longer finite. Trying again would give the same.
class Diverged : public SharedFailure {
 public:
  using SharedFailure::SharedFailure;
};

/// A model's figures on some windows, as an epoch's validation figures.
EpochRecord measure_scores(const SplitScores& scores, const Thresholds& thresholds);

/// `score_split` for the model in `engine`.
SplitScores score_model(Engine& engine, const SavedModel& model, const ShardSet& windows,
                        const World& world);

/// Trains one model in one folder, from wherever its checkpoint stands. Every call is collective.
class Trainer {
 public:
  /// The data and the world must outlive the trainer. For `confirm`, see RunFolder::take_over.
  Trainer(
      const RunConfig& config, const TrainingData& data, const fs::path& folder, const World& world,
      const std::function<void()>& confirm = [] {});

  /// Runs to the last epoch, or until patience runs out, or until `pause_after` epochs are done.
  /// After a stop signal to any rank it saves a checkpoint and throws Interrupted.
  void run(int pause_after = std::numeric_limits<int>::max());

  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const SavedModel& best() const { return best_; }
  [[nodiscard]] bool is_finished() const;

 private:
  [[nodiscard]] const ShardSet& training() const { return listed_ ? *listed_ : data_.train; }
  [[nodiscard]] Checkpoint starting_point() const;
  void announce();
  void train_epoch();
  void collect_loss();
  void validate();
  void save_checkpoint();

  RunConfig config_;
  const TrainingData& data_;
  const World& world_;
  std::unique_ptr<ShardSet> listed_;  // The training windows, if the model reads fewer tracks.
  RunFolder folder_;
  Progress progress_;
  SavedModel best_;
  std::unique_ptr<TrainingLoop> loop_;
  Stopwatch unrecorded_;  // The time that `progress_.seconds` lacks.
};

}  // namespace locusfit
