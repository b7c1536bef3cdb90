#pragma once

#include "train/config.hpp"

namespace locusfit {

struct BenchResult {
  double samples_per_s = 0;  // Over all ranks: the median of five rounds.
  double slowest = 0;
  double fastest = 0;
  double flops_per_sample = 0;  // Of the dense products, with the first layer as look-ups.
  EngineOptions options;
};

/// Times the steps of `train` on `shards`, for about `seconds` after a warm-up. Collective.
BenchResult bench_training(const RunConfig& config, const ShardSet& shards, double seconds,
                           const World& world);

/// Times the scoring of `evaluate`, likewise.
BenchResult bench_prediction(const RunConfig& config, const ShardSet& shards, double seconds,
                             const World& world);

}  // namespace locusfit
