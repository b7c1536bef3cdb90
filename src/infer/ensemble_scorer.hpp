#pragma once

#include <deque>

#include "infer/scorer.hpp"

namespace locusfit {

/// Scores are the mean logits of a run's networks. This is how any run is put to use.
class EnsembleScorer final : public Scorer {
 public:
  /// `data` is what it reads. Keeps no reference to its arguments.
  EnsembleScorer(const Ensemble& ensemble, const Schema& data, const EngineOptions& options);

  [[nodiscard]] int positions() const override { return members_[0].positions(); }
  [[nodiscard]] std::size_t batch_size() const override { return members_[0].batch_size(); }
  std::vector<float> score(const Shard& shard, Range rows) override;
  /// Takes in the members' tile heads.
  [[nodiscard]] std::vector<float> pool(const Shard& shard, Range rows,
                                        std::span<const float> scores) const override;
  bool score_shared(const WindowSource& source, int step, std::span<float> scores) override;

 private:
  std::deque<Engine> engines_;
  std::deque<ModelScorer> members_;
};

}  // namespace locusfit
