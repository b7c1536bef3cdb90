#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "genome/chromosomes.hpp"
#include "genome/intervals.hpp"

namespace locusfit {

enum class IntervalUse {
  /// Sites, regions: every value is 1, and an interval past its chromosome's end is refused.
  Places,
  /// Tracks, calls: the value is column 4 of bedGraph, 7 of narrowPeak and broadPeak, or 5 of BED,
  /// going by the file's extension. NaN is 0. An interval across its chromosome's end is clipped.
  Signal,
};

/// What reading a file of intervals noticed.
struct IntervalReport {
  std::int64_t rows = 0;  // Those on the genome's chromosomes.
  /// Rows on each chromosome that the genome lacks; 0 for a bigWig, whose rows there are not read.
  std::map<std::string, std::int64_t> left_out;
  std::string respelt;  // One example, such as "2L as chr2L"; or empty.
  std::int64_t clipped = 0;
  /// A BED file whose scores are absent or all zero: its values, given as 0, stand for 1.
  bool unscored = false;

  /// The above as sentences for the user, each starting with `subject`.
  [[nodiscard]] std::vector<std::string> notes(const std::string& subject) const;
  /// Refuses a file that has rows, but none on the genome's chromosomes.
  void require_match(const fs::path& path, const Chromosomes& chromosomes) const;
};

/// Streams the intervals of a BED, bedGraph, narrowPeak or broadPeak file (plain or gzipped) or
/// of a bigWig, in the file's order. Chromosomes of unknown length take any coordinate.
IntervalReport scan_intervals(const fs::path& path, const Chromosomes& chromosomes, IntervalUse use,
                              const std::function<void(const Interval&)>& visit);

struct IntervalFile {
  std::vector<Interval> intervals;  // Sorted, each once. They may overlap, and there may be none.
  std::vector<std::string> notes;
};

/// Reads a whole file, with 1 as the value of unscored rows, and calls `require_match`.
IntervalFile read_intervals(const fs::path& path, const Chromosomes& chromosomes,
                            IntervalUse use = IntervalUse::Places);

}  // namespace locusfit
