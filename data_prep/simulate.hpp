#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/random.hpp"
#include "store/dataset.hpp"

namespace locusfit {

struct SimulateConfig {
  std::string output;
  std::uint64_t seed = 1;
  int chromosomes = 4;
  std::int64_t length = 1'000'000;  // Of each chromosome, which gets a boundary every 4,000 bases.
  int tracks = 8;                   // The first two decide which sites are real.
  int threads = 0;                  // 0: all.
};

/// Writes a genome, labels and tracks with planted signal into a new folder.
void simulate(const SimulateConfig& config);

// Real omics tracks (ChIP-Atlas peaks) have about 110 runs in 5,000 bases for 1,030 tracks, and
// are not zero at 0.5% of bases.
inline constexpr int typical_run_spacing = 46'800;
inline constexpr int typical_run_length = 220;

/// Windows of noise for timing: random bases, tracks as sparse as real ones, and every other
/// window positive.
Shard random_shard(const Schema& schema, std::size_t count, RandomKey key = RandomKey(1));

}  // namespace locusfit
