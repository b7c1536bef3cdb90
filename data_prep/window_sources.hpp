#pragma once

#include <optional>

#include "data_prep/windows.hpp"

// The three ways in which a user's files become windows.
namespace locusfit {

/// The windows of a FASTA pair. Their bases are kept in the folder `scratch`.
void read_fasta_windows(const PrepareConfig& config, const fs::path& scratch, WindowSet& set);

/// Windows on the set's genome, centred on BED sites or on the edges of domains. Returns the room
/// for negatives if they are still to be drawn.
std::optional<IntervalSet> centre_windows(const PrepareConfig& config, WindowSet& set);

/// The set's genome in tiles, with the sites of each label.
void cut_tiles(const PrepareConfig& config, WindowSet& set);

}  // namespace locusfit
