#pragma once

#include <cstdint>

#include "core/thread_pool.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// How many windows are tied to a window of another split, in each way.
struct Leakage {
  std::int64_t overlaps = 0;             // Under some shift that the window may take.
  std::int64_t repeats = 0;              // Likewise.
  std::int64_t reverse_complements = 0;  // Likewise.
  std::int64_t near_duplicates = 0;      // See Fingerprint::resembles.
  std::int64_t shared_groups = 0;

  bool operator==(const Leakage&) const = default;
};

/// Looks at nothing but the shards, whose checksums it verifies on the way.
Leakage audit(const Dataset& data, ThreadPool& pool);

}  // namespace locusfit
