#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/sequence.hpp"
#include "genome/chromosomes.hpp"
#include "genome/workspace.hpp"

namespace locusfit {

/// Chromosomes, and random access to their bases. The bases lie in a scratch file, two to a byte,
/// so memory does not grow with the genome.
class Genome {
 public:
  /// A genome without sequence, as from `Chromosomes::read`.
  explicit Genome(Chromosomes chromosomes);

  /// Reads a FASTA file: plain, gzip or bgzip. Needs no index. Only bgzip gains from `threads`.
  static Genome read(const fs::path& fasta, const Workspace& workspace = {}, int threads = 1);

  [[nodiscard]] const Chromosomes& chromosomes() const { return chromosomes_; }
  [[nodiscard]] bool has_sequence() const { return bases_ != nullptr; }
  /// How many bases are N or another IUPAC code.
  [[nodiscard]] std::int64_t unknown_bases() const { return unknown_bases_; }

  /// Fills `bases` with those from `start` on; unknown beyond either end of the chromosome, and
  /// everywhere without sequence. Safe from any thread.
  void fetch(int chromosome, std::int64_t start, std::span<Base> bases) const;
  [[nodiscard]] std::vector<Base> fetch(int chromosome, std::int64_t start, std::int64_t end) const;

 private:
  Chromosomes chromosomes_;
  std::vector<std::int64_t> offsets_;  // Of each chromosome in bases_.
  std::unique_ptr<ScratchFile> bases_;
  std::int64_t unknown_bases_ = 0;
};

}  // namespace locusfit
