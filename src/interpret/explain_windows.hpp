#pragma once

#include "genome/chromosomes.hpp"
#include "interpret/explain.hpp"
#include "interpret/windows.hpp"

namespace locusfit {

/// Windows, with the chromosomes that their shard's numbers stand for.
struct PlacedWindows : Windows {
  Chromosomes chromosomes;
};

/// A region's window is centred on it, and has it as its focus. A data set gives its positive
/// windows, focused on their sites. FASTA records have no focus.
PlacedWindows read_explained_windows(const Schema& model, std::size_t label,
                                     const ExplainedInput& input, int threads);

}  // namespace locusfit
