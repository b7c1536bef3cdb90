#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace locusfit {

/// A, C, G, T are 0 to 3.
using Base = std::uint8_t;
inline constexpr Base unknown_base = 4;
inline constexpr std::string_view base_letters = "ACGTN";

constexpr Base complement(Base base) { return base < unknown_base ? 3 - base : base; }

inline void reverse_complement(std::span<Base> bases) {
  std::reverse(bases.begin(), bases.end());
  for (Base& base : bases) base = complement(base);
}

/// A stretch [start, end) of a window over which one channel, a track or a label, is constant.
/// Runs of one channel never overlap; between them the channel is zero.
struct Run {
  std::int32_t start = 0;
  std::int32_t end = 0;
  std::int32_t channel = 0;
  float value = 0;

  bool operator==(const Run&) const = default;
};

/// One list of runs for each of several windows.
struct RunLists {
  std::vector<Run> runs;
  std::vector<std::uint64_t> offsets = {0};  // Window i has runs[offsets[i], offsets[i + 1]).

  /// Gives the runs added since the last call to the next window.
  void finish_window() { offsets.push_back(runs.size()); }

  [[nodiscard]] std::span<const Run> operator[](std::size_t window) const {
    return std::span(runs).subspan(offsets[window], offsets[window + 1] - offsets[window]);
  }
};

}  // namespace locusfit
