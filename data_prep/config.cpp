#include "data_prep/config.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "store/dataset.hpp"

namespace locusfit {

void validate(const PrepareConfig& config) {
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw UsageError(rule, "see `locusfit prepare --help`");
  };
  const SplitConfig& split = config.split;
  require(config.positives.empty() + config.domains.empty() + config.labels.empty() == 2,
          "give exactly one of --positives, --domains and --labels");
  require(config.genome.empty() || config.chrom_sizes.empty(),
          "give --genome or --chrom-sizes, not both");
  require(config.chrom_sizes.empty() || !config.tracks.empty(),
          "--chrom-sizes gives no sequence, so it needs --tracks");
  require(config.has_genome() || (!config.positives.empty() && !config.negatives.empty()),
          "give --genome, or two FASTA files as --positives and --negatives");
  require(config.has_genome() || (config.tracks.empty() && config.blacklist.empty()),
          "--tracks and --blacklist need --genome, and sites as BED");
  require(config.labels.empty() || config.negatives.empty(),
          "--negatives does not go with --labels: every base outside a site is a negative");
  require(config.labels.size() <= max_labels, fmt::format("give at most {} labels", max_labels));
  require(config.window >= 0 && config.window <= max_window,
          fmt::format("a window or tile has 1 to {} bases", max_window));
  require(config.flank >= 0 && config.flank <= max_window,
          fmt::format("--flank is from 0 to {}", max_window));
  require(config.negative_ratio > 0 && config.negative_ratio <= 10'000,
          "--negative-ratio is above 0 and at most 10000");
  require(split.block >= 0, "--block cannot be negative");
  require(split.folds == 0 || (split.folds >= 2 && split.folds <= 100), "--folds is from 2 to 100");
  require(split.fold >= 0 && split.fold < std::max(split.folds, 1),
          "--fold counts from 0 and is less than --folds");
  require(split.folds == 0 || split.test_chromosomes.empty(),
          "--folds and --test-chroms both choose the test split: give one");
  require(config.shard_megabytes > 0 && config.shard_megabytes <= 1000,
          "--shard-mb is above 0 and at most 1000");
  require(config.threads >= 0 && config.threads <= 4096, "--threads is from 0 to 4096");
}

}  // namespace locusfit
