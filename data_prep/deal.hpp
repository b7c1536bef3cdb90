#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/random.hpp"

namespace locusfit {

/// Windows that stay together: how many there are of each kind.
using Unit = std::map<int, std::int64_t>;

/// Deals units, in a random order, into parts that each get their share of every kind as nearly
/// as the units allow. Returns the part of each unit.
std::vector<int> deal(const std::vector<Unit>& units, const std::vector<double>& shares,
                      RandomKey key);

}  // namespace locusfit
