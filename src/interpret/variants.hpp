#pragma once

#include "infer/compute.hpp"
#include "infer/genome_windows.hpp"
#include "store/json.hpp"
#include "store/model_file.hpp"

namespace locusfit {

struct VariantScan {
  fs::path vcf;
  GenomeSources sources;
  fs::path output;  // A table, or by its extension a VCF file. Empty for standard output.
  int shifts = 1;   // Windows whose logits are averaged, each a base further along.
  int reach = 10;   // Bases on either side of an allele that count in a per-base model's score.
};

/// Scores each ALT allele of a VCF or BCF file against its REF. Returns how many alleles had each
/// outcome. Collective.
Json score_variants(const Ensemble& model, const VariantScan& scan, const ComputeSettings& compute,
                    const World& world);

}  // namespace locusfit
