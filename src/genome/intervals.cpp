#include "genome/intervals.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace locusfit {

IntervalSet::IntervalSet(std::vector<Interval> intervals) {
  for (Interval& interval : intervals) interval.value = 1;
  intervals_ = flatten(std::move(intervals));
}

std::span<const Interval> IntervalSet::overlapping(const Interval& place) const {
  const auto first = std::ranges::partition_point(intervals_, [&](const Interval& mine) {
    return std::pair(mine.chromosome, mine.end) <= std::pair(place.chromosome, place.start);
  });
  const auto end = std::partition_point(first, intervals_.end(), [&](const Interval& mine) {
    return mine.chromosome == place.chromosome && mine.start < place.end;
  });
  return {first, end};
}

IntervalSet IntervalSet::without(const IntervalSet& other) const {
  IntervalSet rest;
  for (Interval left : intervals_) {
    for (const Interval& hole : other.overlapping(left)) {
      if (left.start < hole.start) {
        rest.intervals_.push_back({left.chromosome, left.start, hole.start});
      }
      left.start = hole.end;
    }
    if (left.start < left.end) rest.intervals_.push_back(left);
  }
  return rest;
}

std::vector<Interval> flatten(std::vector<Interval> intervals) {
  std::ranges::sort(intervals);
  std::vector<Interval> flat;
  std::priority_queue<std::pair<float, std::int64_t>> open;  // Value and end; the largest on top.
  Interval piece;
  for (auto next = intervals.begin(); next != intervals.end() || !open.empty();) {
    if (open.empty()) piece = {next->chromosome, next->start, next->start};
    const auto more_here = [&] {
      return next != intervals.end() && next->chromosome == piece.chromosome;
    };
    piece.start = piece.end;
    for (; more_here() && next->start <= piece.start; ++next) open.emplace(next->value, next->end);
    while (!open.empty() && open.top().second <= piece.start) open.pop();
    if (open.empty()) continue;
    piece.value = open.top().first;
    piece.end = more_here() ? std::min(open.top().second, next->start) : open.top().second;
    if (flat.empty() || !flat.back().absorb(piece)) flat.push_back(piece);
  }
  return flat;
}

}  // namespace locusfit
