#pragma once

#include "genome/track_store.hpp"
#include "infer/scorer.hpp"

namespace locusfit {

/// Scores are another tool's calls, read as a track is: 0 where there is none, and 1 for a call
/// without a score. Every label gets the same scores.
class CallScorer final : public Scorer {
 public:
  CallScorer(const fs::path& calls, const Dataset& data, ThreadPool& pool);

  [[nodiscard]] int positions() const override { return schema_.window; }
  [[nodiscard]] std::size_t batch_size() const override { return 1; }
  std::vector<float> score(const Shard& shard, Range rows) override;

 private:
  Schema schema_;
  TrackStore calls_;
};

}  // namespace locusfit
