#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "motifs/motif.hpp"

namespace locusfit {

inline constexpr int max_motif_width = 1'000;
inline constexpr std::size_t max_motif_file_columns = 2'000'000;

/// Reads a MEME, JASPAR or TRANSFAC file, plain or gzipped, telling them apart by content.
/// Refuses a file without motifs.
std::vector<Motif> read_motifs(const fs::path& path);

/// In MEME's minimal format.
std::string meme_text(std::span<const Motif> motifs);

}  // namespace locusfit
