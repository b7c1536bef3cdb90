#pragma once

#include "infer/compute.hpp"
#include "infer/genome_windows.hpp"
#include "store/model_file.hpp"

namespace locusfit {

/// Writes a table of each FASTA record's name and probability, one column a label; to standard
/// output if `output` is empty. A per-base model gives its highest. Collective.
void predict_sequences(const Ensemble& model, const fs::path& fasta, const fs::path& output,
                       const ComputeSettings& compute, const World& world);

struct GenomeScan {
  GenomeSources sources;
  fs::path regions;  // Empty for the whole genome.
  fs::path output;   // With several labels, each gets a file with its name before the extension.
  int step = 0;      // Of a window model; 0 for its default.
  bool per_tile = false;  // One score a window, even from a per-base model.
  float min_score = 0;
};

/// Writes probabilities, or BED calls, along a genome. Collective.
void predict_genome(const Ensemble& model, const GenomeScan& scan, const ComputeSettings& compute,
                    const World& world);

}  // namespace locusfit
