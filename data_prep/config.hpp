#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace locusfit {

enum class SplitMethod {
  Blocks,      // Stretches of the genome, 80:10:10.
  Random,      // Single windows, 80:10:10.
  Stratified,  // Single windows, 4:1, with an eighth of the larger part for validation.
};

struct SplitConfig {
  SplitMethod method = SplitMethod::Blocks;
  std::int64_t block = 0;  // Bases; 0 chooses a size that gives enough blocks.
  std::vector<std::string> test_chromosomes;
  std::vector<std::string> valid_chromosomes;
  int folds = 0;  // If not 0, the test split is part `fold` of this many.
  int fold = 0;
};

/// What `prepare` is asked for. An empty path is one that was not given.
struct PrepareConfig {
  static constexpr int default_window = 1000;
  static constexpr int default_tile = 5000;

  std::string output;
  std::string genome;
  std::string chrom_sizes;
  std::string positives;  // BED with a genome or chrom.sizes, and otherwise FASTA.
  std::string negatives;
  std::string domains;
  std::vector<std::string> labels;
  std::vector<std::string> tracks;
  std::string blacklist;
  std::vector<std::string> excluded_chromosomes;

  int window = 0;  // Or tile. 0 is the default above, or the length of the FASTA records.
  int flank = 100;
  double negative_ratio = 1;  // Negatives drawn for each positive.
  bool match_gc = true;
  SplitConfig split;
  std::uint64_t seed = 1;
  double shard_megabytes = 8;
  int threads = 0;  // 0: all of this rank's.

  [[nodiscard]] bool has_genome() const { return !genome.empty() || !chrom_sizes.empty(); }
};

/// Throws a UsageError for options that are out of range or do not go together.
void validate(const PrepareConfig& config);

}  // namespace locusfit
