#pragma once

#include <vector>

#include "core/files.hpp"

namespace locusfit {

bool is_sweep(const fs::path& folder);

/// The folders of up to `count` finished trials: those of the best setting first, and among its
/// seeds the best first. Throws an InputError if none has finished.
std::vector<fs::path> best_runs(const fs::path& sweep, std::size_t count);

}  // namespace locusfit
