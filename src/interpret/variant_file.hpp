#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "genome/chromosomes.hpp"
#include "genome/text_file.hpp"
#include "interpret/vcf.hpp"

namespace locusfit {

enum class Outcome { Scored, WrongRef, UnknownChromosome, Symbolic };
inline constexpr std::array outcome_names = {"scored", "wrong_ref", "unknown_chromosome",
                                             "symbolic"};

/// One ALT of a site.
struct Allele {
  VcfSite site;         // With only this ALT, and the genome's name for its chromosome.
  int chromosome = -1;  // In the genome.
  Outcome outcome = Outcome::Scored;
  std::string genome_ref;  // What the genome has in the place of REF.
};

/// Writes alleles' scores as a table, or as a VCF file of sites.
class VariantWriter {
 public:
  /// An empty path is standard output. The chromosomes and labels are for the header.
  VariantWriter(const fs::path& path, const Chromosomes& chromosomes,
                const std::vector<std::string>& labels);

  /// `logits` is [REF and ALT, labels] for a scored allele, and otherwise empty.
  void add(const Allele& allele, std::span<const float> logits);
  void publish();

 private:
  void write(const std::string& text);

  std::optional<TextWriter> file_;
  bool is_vcf_;
  std::size_t labels_;
};

}  // namespace locusfit
