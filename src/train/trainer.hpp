#pragma once

#include <memory>

#include "core/log.hpp"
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

/// Trains one model in one folder, from wherever its checkpoint stands. Every call is collective.
class Trainer {
 public:
  /// The data and the world must outlive the trainer.
  Trainer(const RunConfig& config, const TrainingData& data, const fs::path& folder,
          const World& world);

  /// Runs to the last epoch, or until patience runs out. After a stop signal to any rank it saves
  /// a checkpoint and throws Interrupted.
  void run();

  [[nodiscard]] const Progress& progress() const { return progress_; }

 private:
  [[nodiscard]] Checkpoint starting_point() const;
  void announce();
  [[nodiscard]] bool is_finished() const;
  void train_epoch();
  void collect_loss();
  void validate();
  void save_checkpoint();

  RunConfig config_;
  const TrainingData& data_;
  const World& world_;
  RunFolder folder_;
  Progress progress_;
  SavedModel best_;
  std::unique_ptr<TrainingLoop> loop_;
  Stopwatch unrecorded_;  // The time that `progress_.seconds` lacks.
};

}  // namespace locusfit
