#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "data_prep/windows.hpp"

namespace locusfit {

/// Disjoint sets of numbers, each known by its least member.
class Groups {
 public:
  explicit Groups(std::size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int find(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(int one, int other) {
    const auto [low, high] = std::minmax({find(one), find(other)});
    if (low != high) sizes_[low] += sizes_[high];
    parents_[high] = low;
  }

  std::size_t size_of(int member) { return sizes_[find(member)]; }

 private:
  std::vector<int> parents_;
  std::vector<int> sizes_;
};

/// Whether fewer than `gap` bases lie between a window and the next.
inline bool is_within(const Window& window, const Window& next, std::int64_t gap,
                      const Schema& schema) {
  return window.chromosome >= 0 && window.chromosome == next.chromosome &&
         next.start - window.start < schema.window + gap;
}

/// Shifted by its own length, a window would be another window.
inline int furthest_shift(const Schema& schema) {
  return std::min(schema.flank, schema.window - 1);
}

/// Numbers the windows, in `Window::group`, and joins the numbers of those that must lie in one
/// split: windows that overlap or copy each other, and tiles that share a site. Windows that are
/// not in Split::Train are held out already, and their copies elsewhere are removed. Collective.
Groups group_windows(WindowSet& set, const Team& team);

}  // namespace locusfit
