#pragma once

#include "core/error.hpp"
#include "core/files.hpp"

namespace locusfit {

/// Refuses an output folder that holds anything.
inline void require_vacant(const fs::path& folder) {
  if (folder.empty()) throw UsageError("--output is empty", "name a folder");
  if (!is_vacant(folder)) {
    throw InputError(folder, "already holds something", "name a new folder, or remove this one");
  }
}

}  // namespace locusfit
