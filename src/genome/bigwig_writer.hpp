#pragma once

#include <memory>

#include "genome/score_writer.hpp"

namespace locusfit {

/// A bigWig with zoom levels (Kent et al. 2010). libBigWig's writer is not used because it builds
/// all zoom levels in memory; here only the indices are held, 24 bytes for 4,096 intervals.
std::unique_ptr<ScoreWriter> create_bigwig(const fs::path& path, const Chromosomes& chromosomes);

}  // namespace locusfit
