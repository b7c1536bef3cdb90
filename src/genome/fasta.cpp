#include "genome/fasta.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr Base blank = 8;
constexpr Base illegal = 16;

constexpr std::array<Base, 256> codes = [] {
  std::array<Base, 256> table{};
  table.fill(illegal);
  const auto set = [&](std::string_view letters, Base code) {
    for (const unsigned char letter : letters) table[letter] = table[letter | 0x20] = code;
  };
  set("A", 0), set("C", 1), set("G", 2), set("TU", 3), set("RYSWKMBDHVN", unknown_base);
  table[' '] = table['\t'] = blank;
  return table;
}();

Base code_of(unsigned char letter) { return codes[letter]; }

}  // namespace

bool FastaReader::next(FastaRecord& record) {
  if (!next_header(record)) return false;
  while (append_bases(record.bases)) {
  }
  return true;
}

bool FastaReader::next_header(FastaRecord& record) {
  record.bases.clear();
  if (record_line_ == 0 && !append_bases(record.bases) && !header_) {
    throw InputError(lines_.path(), "holds no sequence", "give a FASTA file that is not empty");
  }
  if (!header_) return false;
  const std::string_view header = trimmed(*header_);
  record.name = header.substr(0, header.find_first_of(" \t"));
  if (record.name.empty()) lines_.fail("the record has no name", "write one after '>'");
  record.line = record_line_ = lines_.line_number();
  record_is_empty_ = true;
  header_.reset();
  return true;
}

bool FastaReader::append_bases(std::vector<Base>& bases) {
  std::string_view text;
  while (!header_ && lines_.next_piece(text)) {
    text = trimmed(text);
    if (lines_.began_line() && text.starts_with('>')) header_ = text.substr(1);
    if (header_ || text.empty()) continue;
    if (lines_.began_line() && (text.starts_with(';') || text.starts_with('#'))) continue;
    if (record_line_ == 0) {
      lines_.fail(excerpt(text) + " is not a FASTA header",
                  "give a FASTA file, whose records start with '>'");
    }
    const std::size_t kept = bases.size();
    bases.resize(kept + text.size());
    Base seen = 0;
    auto next = bases.begin() + kept;
    for (const char letter : text) seen |= * next++ = code_of(letter);
    if ((seen & illegal) != 0) {
      const auto place = std::ranges::find(text, illegal, code_of) - text.begin();
      lines_.fail(fmt::format("{} does not start with a base", excerpt(text.substr(place, 10))),
                  "a sequence may hold only A, C, G, T and IUPAC codes such as N");
    }
    if ((seen & blank) != 0) {
      bases.erase(std::remove(bases.begin() + kept, bases.end(), blank), bases.end());
    }
    if ((seen & unknown_base) != 0) {
      unknown_bases_ += std::count(bases.begin() + kept, bases.end(), unknown_base);
    }
    record_is_empty_ = false;
    return true;
  }
  if (record_is_empty_) {
    throw InputError(lines_.path(), record_line_, "the record has no bases", "remove it");
  }
  return false;
}

std::string to_letters(std::span<const Base> bases) {
  std::string letters(bases.size(), 'N');
  std::ranges::transform(bases, letters.begin(), [](Base base) { return base_letters[base]; });
  return letters;
}

}  // namespace locusfit
