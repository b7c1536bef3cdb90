#pragma once

#include <functional>
#include <vector>

#include "core/thread_pool.hpp"
#include "data/encoder.hpp"
#include "engine/engine.hpp"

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
};

/// Scores are a model's logits.
class ModelScorer final : public Scorer {
 public:
  /// The engine must outlive the scorer. The schemas are those of an Encoder.
  ModelScorer(Engine& engine, const Schema& model, const Schema& data, bool both_strands);

  [[nodiscard]] int positions() const override { return static_cast<int>(outputs_.size()); }
  [[nodiscard]] std::size_t batch_size() const override;
  std::vector<float> score(const Shard& shard, Range rows) override;

  /// Appends to a shard the window that starts `offset` bases after the first of a row of windows.
  using WindowSource = std::function<void(Shard&, std::int64_t offset)>;
  /// What `score` gives for `count` windows `step` bases apart. Where they overlap enough, they
  /// share their convolutions.
  std::vector<float> score_sliding(const WindowSource& source, std::size_t count, int step);

 private:
  [[nodiscard]] bool try_sharing(const WindowSource& source, int step, std::span<float> scores);

  Engine& engine_;
  Encoder encoder_;
  int strands_;
  std::vector<int> outputs_;  // The output that scores each position.
};

}  // namespace locusfit
