#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace locusfit {

/// Bases [start, end) of a chromosome, counted from 0.
struct Interval {
  int chromosome = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
  float value = 1;

  /// Whether `next` starts where this ends.
  [[nodiscard]] bool meets(const Interval& next) const {
    return chromosome == next.chromosome && end == next.start;
  }

  /// Grows over `next` if that meets it and has the same value, and says whether it did.
  bool absorb(const Interval& next) {
    if (!meets(next) || value != next.value) return false;
    end = next.end;
    return true;
  }

  auto operator<=>(const Interval&) const = default;
};

/// Some bases of a genome, as sorted intervals that neither overlap nor touch.
class IntervalSet {
 public:
  IntervalSet() = default;
  /// The union of any intervals. Their values are dropped.
  explicit IntervalSet(std::vector<Interval> intervals);

  [[nodiscard]] const std::vector<Interval>& intervals() const { return intervals_; }

  /// Those that share a base with `place`, not clipped to it.
  [[nodiscard]] std::span<const Interval> overlapping(const Interval& place) const;
  [[nodiscard]] bool overlaps(const Interval& place) const { return !overlapping(place).empty(); }

  [[nodiscard]] IntervalSet without(const IntervalSet& other) const;

 private:
  std::vector<Interval> intervals_;
};

/// Sorted intervals that do not overlap, with the larger value where the given ones did. Touching
/// ones of equal value are joined, and empty ones dropped.
std::vector<Interval> flatten(std::vector<Interval> intervals);

}  // namespace locusfit
