#pragma once

#include <cstdint>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/files.hpp"

namespace locusfit {

/// Refuses the file `source` if its format is newer than the `newest` that this program reads.
inline void require_known_version(std::int64_t version, int newest, const fs::path& source) {
  if (version <= newest) return;
  throw InputError(
      source,
      fmt::format("has format version {}, and this program reads up to {}", version, newest),
      "upgrade locusfit");
}

}  // namespace locusfit
