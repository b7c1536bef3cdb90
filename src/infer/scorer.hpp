#pragma once

#include <functional>
#include <vector>

#include "core/thread_pool.hpp"
#include "data/encoder.hpp"
#include "engine/engine.hpp"
#include "store/model_file.hpp"

namespace locusfit {

/// Gives stored windows one score for each label: for the whole window, or for each of its bases.
class Scorer {
 public:
  virtual ~Scorer() = default;

  /// 1, or the window's length.
  [[nodiscard]] virtual int positions() const = 0;
  /// How many windows to ask for at once.
  [[nodiscard]] virtual std::size_t batch_size() const = 0;
  /// [rows, positions, labels].
  virtual std::vector<float> score(const Shard& shard, Range rows) = 0;
  /// [rows, labels], from what `score` gave for these rows: the highest that is not masked.
  [[nodiscard]] virtual std::vector<float> pool(const Shard& shard, Range rows,
                                                std::span<const float> scores) const;

  /// Appends to a shard the window that starts `offset` bases after the first of a row of windows.
  using WindowSource = std::function<void(Shard&, std::int64_t offset)>;
  /// What `score`, or with `pooled` what `pool`, gives for `count` windows `step` bases apart.
  std::vector<float> score_sliding(const WindowSource& source, std::size_t count, int step,
                                   bool pooled);
  /// Adds such windows' scores to `scores`, which is zero, if there is a faster way than one by
  /// one.
  virtual bool score_shared(const WindowSource& /*source*/, int /*step*/,
                            std::span<float> /*scores*/) {
    return false;
  }

 protected:
  Scorer(const Schema& data, std::size_t labels) : flank_(data.flank), labels_(labels) {}

  int flank_;
  std::size_t labels_;
};

/// Scores are one network's logits.
class ModelScorer : public Scorer {
 public:
  /// The engine holds the model's weights, and must outlive the scorer. `data` is what it reads.
  ModelScorer(Engine& engine, const SavedModel& model, const Schema& data);

  [[nodiscard]] int positions() const override { return static_cast<int>(outputs_.size()); }
  [[nodiscard]] std::size_t batch_size() const override;
  std::vector<float> score(const Shard& shard, Range rows) override;
  /// Takes in the model's tile head.
  [[nodiscard]] std::vector<float> pool(const Shard& shard, Range rows,
                                        std::span<const float> scores) const override;
  /// Windows that overlap enough share their convolutions.
  bool score_shared(const WindowSource& source, int step, std::span<float> scores) override;

 private:
  Engine& engine_;
  Encoder encoder_;
  int strands_;
  std::vector<float> tile_head_;
  std::vector<int> outputs_;  // The output that scores each position.
};

}  // namespace locusfit
