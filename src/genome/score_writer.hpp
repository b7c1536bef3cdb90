#pragma once

#include <memory>

#include "core/files.hpp"
#include "genome/chromosomes.hpp"
#include "genome/intervals.hpp"

namespace locusfit {

enum class ScoreFormat { BigWig, BedGraph, Bed };

/// By extension: .bw or .bigWig; .bedGraph, .bg or .bdg; .bed. The text formats may add .gz.
/// Throws a UsageError for any other.
ScoreFormat score_format(const fs::path& path);

/// Streams scores along a genome into a file that appears whole or not at all.
class ScoreWriter {
 public:
  /// A BED file gets one call for each stretch that scores `threshold` or more; the other formats
  /// get every score.
  static std::unique_ptr<ScoreWriter> create(const fs::path& path, const Chromosomes& chromosomes,
                                             float threshold);
  virtual ~ScoreWriter() = default;

  /// Intervals come in the genome's order, do not overlap, and lie within their chromosome.
  virtual void add(const Interval& scored) = 0;
  virtual void publish() = 0;
};

}  // namespace locusfit
