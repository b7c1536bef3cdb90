#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/sequence.hpp"
#include "motifs/motif.hpp"

/// Each logo is one <svg> element without ids: a file of its own, or a part of a page.
namespace locusfit {

/// Letters stacked to each column's information.
std::string motif_logo(const Motif& motif);

/// Each base as tall as its score, and upside down if that is negative, in rows of 100.
/// `first` is the number that the axis gives to the first base.
std::string score_logo(std::string_view title, std::span<const Base> bases,
                       std::span<const float> scores, std::int64_t first);

}  // namespace locusfit
