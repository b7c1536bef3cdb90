#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "comm/world.hpp"
#include "core/thread_pool.hpp"

namespace locusfit {

/// All threads of all ranks. Every rank holds the same list of windows and takes the same
/// decisions; only the work on each window is shared out.
struct Team {
  const World& world;
  ThreadPool& pool;

  /// Calls `task(item, results)` for every item below `count`, and gives every rank all that the
  /// calls appended, in the order of the items. Collective.
  template <typename Result, typename Task>
  [[nodiscard]] std::vector<Result> collect(std::size_t count, const Task& task) const {
    constexpr std::size_t round_items = 1 << 18;  // Keeps messages small.
    std::vector<Result> all;
    for (std::size_t first = 0; first < count; first += round_items) {
      const Range mine = world.share(std::min(round_items, count - first));
      std::vector<std::vector<Result>> parts(std::min<std::size_t>(mine.size(), 64 * pool.size()));
      world.together([&] {
        pool.for_each(parts.size(), [&](std::size_t part) {
          const Range items = share_of(mine.size(), part, parts.size());
          for (std::size_t item = items.begin; item < items.end; ++item) {
            task(first + mine.begin + item, parts[part]);
          }
        });
      });
      std::vector<Result> joined;
      std::size_t size = 0;
      for (const auto& part : parts) size += part.size();
      joined.reserve(size);
      for (const auto& part : parts) joined.insert(joined.end(), part.begin(), part.end());
      if (world.size() > 1) joined = world.gather(joined);
      if (count <= round_items) return joined;
      all.insert(all.end(), joined.begin(), joined.end());
    }
    return all;
  }
};

}  // namespace locusfit
