#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/sequence.hpp"
#include "genome/text_file.hpp"

namespace locusfit {

struct FastaRecord {
  std::string name;      // The header's first word.
  std::size_t line = 0;  // Of the header.
  std::vector<Base> bases;
};

/// Streams the records of a FASTA file. IUPAC codes and X become unknown bases. Refuses any other
/// character, a record without a name or bases, and a file without records.
class FastaReader {
 public:
  explicit FastaReader(const fs::path& path, int threads = 1) : lines_(path, threads) {}

  /// Reads the next record whole. Returns false at the end of the file.
  bool next(FastaRecord& record);

  /// For records too long to hold: reads the next header and empties `record.bases`. Then call
  /// `append_bases` until it returns false.
  bool next_header(FastaRecord& record);
  bool append_bases(std::vector<Base>& bases);

  /// How many of the bases so far were N or another IUPAC code.
  [[nodiscard]] std::int64_t unknown_bases() const { return unknown_bases_; }

 private:
  LineReader lines_;
  std::optional<std::string> header_;  // Read, but not yet given out.
  std::size_t record_line_ = 0;
  bool record_is_empty_ = false;
  std::int64_t unknown_bases_ = 0;
};

/// Nothing for a letter that is neither a base nor an IUPAC code.
std::optional<Base> to_base(char letter);

/// The bases as upper-case letters.
std::string to_letters(std::span<const Base> bases);

struct NamedPlace {
  std::string chromosome;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// From "chr2R:100-1100", and from "site7::chr2R:100-1100(+)" as bedtools also writes.
std::optional<NamedPlace> parse_place(std::string_view name);

}  // namespace locusfit
