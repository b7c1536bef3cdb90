#pragma once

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

 private:
  Engine& engine_;
  Encoder encoder_;
  int strands_;
  std::vector<int> outputs_;  // The output that scores each position.
};

}  // namespace locusfit
