#include "genome/fasta.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include <fmt/core.h>

#include "core/error.hpp"
#include "genome/chromosomes.hpp"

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
  set("A", 0), set("C", 1), set("G", 2), set("TU", 3), set("RYSWKMBDHVNX", unknown_base);
  table[' '] = table['\t'] = blank;
  return table;
}();

Base code_of(unsigned char letter) { return codes[letter]; }

/// Encodes a line of nothing but A, C, G, T and N, in either case, sixteen letters at a time.
/// Returns whether it was one, and then has set `unknown_base` in `seen` if there is an N.
bool encode_plain(std::string_view text, Base* bases, Base& seen) {
  using Letters [[gnu::vector_size(16)]] = std::int8_t;
  if (text.size() < sizeof(Letters)) return false;
  Letters other{};
  Letters unknown{};
  const auto encode = [&](std::size_t place) {
    Letters letters;
    std::memcpy(&letters, &text[place], sizeof letters);
    letters |= 0x20;
    const Letters c = letters == 'c';
    const Letters g = letters == 'g';
    const Letters t = letters == 't';
    const Letters n = letters == 'n';
    const Letters encoded = ((c | t) & 1) | ((g | t) & 2) | (n & unknown_base);
    std::memcpy(bases + place, &encoded, sizeof encoded);
    other |= ~((letters == 'a') | c | g | t | n);
    unknown |= n;
  };
  const std::size_t last = text.size() - sizeof(Letters);
  for (std::size_t place = 0; place < last; place += sizeof(Letters)) encode(place);
  encode(last);
  const auto any = [](Letters flags) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(flags);
    return (halves[0] | halves[1]) != 0;
  };
  if (any(unknown)) seen |= unknown_base;
  return !any(other);
}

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
  if (record.name.size() > longest_name) {
    lines_.fail(fmt::format("the name is over {} bytes", longest_name), "shorten it");
  }
  record.line = record_line_ = lines_.line_number();
  record_is_empty_ = true;
  header_.reset();
  return true;
}

bool FastaReader::append_bases(std::vector<Base>& bases) {
  std::string_view text;
  while (!header_ && lines_.next_piece(text)) {
    text = trimmed(text);
    if (text.empty()) continue;
    if (lines_.began_line() && (text[0] == '>' || text[0] == ';' || text[0] == '#')) {
      lines_.require_whole_line();
      if (text[0] == '>') header_ = text.substr(1);
      continue;
    }
    if (record_line_ == 0) {
      lines_.fail(excerpt(text) + " is not a FASTA header",
                  "give a FASTA file, whose records start with '>'");
    }
    const std::size_t kept = bases.size();
    bases.resize(kept + text.size());
    Base seen = 0;
    if (Base* next = &bases[kept]; !encode_plain(text, next, seen)) {
      for (const char letter : text) seen |= (*next++ = code_of(letter));
    }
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

std::optional<Base> to_base(char letter) {
  return code_of(letter) <= unknown_base ? std::optional(code_of(letter)) : std::nullopt;
}

std::string to_letters(std::span<const Base> bases) {
  std::string letters(bases.size(), 'N');
  std::ranges::transform(bases, letters.begin(), [](Base base) { return base_letters[base]; });
  return letters;
}

std::optional<NamedPlace> parse_place(std::string_view name) {
  for (const std::string_view strand : {"(+)", "(-)", "(.)", "()"}) {
    if (name.ends_with(strand)) name.remove_suffix(strand.size());
  }
  // Takes the number after the last `mark` off the name.
  const auto take_number = [&](char mark, std::int64_t& number) {
    const std::size_t place = name.rfind(mark);
    if (place == std::string_view::npos) return false;
    const std::string_view digits = name.substr(place + 1);
    name = name.substr(0, place);
    const char* const last = std::to_address(digits.end());
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, number);
    return error == std::errc() && end == last && number >= 0 && digits.size() <= 10;
  };
  NamedPlace place;
  if (!take_number('-', place.end) || !take_number(':', place.start) || name.empty()) {
    return std::nullopt;
  }
  const std::size_t prefix = name.substr(0, name.size() - 1).rfind("::");
  place.chromosome = prefix == std::string_view::npos ? name : name.substr(prefix + 2);
  return place;
}

}  // namespace locusfit
