#pragma once

#include "data_prep/windows.hpp"

namespace locusfit {

/// Adds notes on the windows that are padded, have no place, or were left out.
void note_windows(WindowSet& set);

/// Adds notes on tracks that training never sees, on strands, and on labels that a split lacks.
void note_content(Manifest& manifest);

}  // namespace locusfit
