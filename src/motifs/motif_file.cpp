#include "motifs/motif_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "genome/text_file.hpp"

namespace locusfit {
namespace {

constexpr const char* formats = "give DNA motifs in the MEME, JASPAR or TRANSFAC format";
constexpr const char* mend = "correct the matrix, or download the file again";

std::optional<double> parse_number(std::string_view word) {
  double number = 0;
  const char* last = std::to_address(word.end());
  const auto [end, error] = std::from_chars(std::to_address(word.begin()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

/// 0 to 3 for a base's letter, with U for T.
std::optional<std::size_t> parse_base(std::string_view word) {
  const std::size_t place =
      word.size() == 1 ? std::string_view("acgtu").find(lower_case(word)) : std::string_view::npos;
  if (place == std::string_view::npos) return std::nullopt;
  return std::min<std::size_t>(place, 3);
}

class MotifReader {
 public:
  explicit MotifReader(const fs::path& path) : lines_(path) {}

  std::vector<Motif> read() {
    for (advance(); more() && motifs_.empty();) {
      if (word(0) == "MOTIF") {
        read_meme();
      } else if (line_.starts_with('>') || at_jaspar_row()) {
        while (more()) read_jaspar_motif();
      } else if (word(0) == "AC" || word(0) == "ID" || word(0) == "NA" || at_transfac_matrix()) {
        read_transfac();
      } else {
        advance();
      }
    }
    if (motifs_.empty()) throw InputError(lines_.path(), "holds no motifs", formats);
    return std::move(motifs_);
  }

 private:
  /// Moves to the next line that has words and is no comment.
  void advance() {
    constexpr std::string_view gaps = " \t[]|:=";
    for (words_.clear(); words_.empty() && lines_.next(line_);) {
      line_ = trimmed(line_);
      if (line_.starts_with('#')) continue;
      for (std::size_t start = 0; (start = line_.find_first_not_of(gaps, start)) < line_.size();) {
        words_.push_back(line_.substr(start, line_.find_first_of(gaps, start) - start));
        start += words_.back().size();
      }
    }
  }

  [[nodiscard]] bool more() const { return !words_.empty(); }
  [[nodiscard]] std::string_view word(std::size_t index) const {
    return index < words_.size() ? words_[index] : std::string_view();
  }
  [[nodiscard]] bool at_number() const {
    return parse_number(word(0)) || word(0).find_first_of("0123456789") == 0;
  }
  [[nodiscard]] bool at_jaspar_row() const {
    const auto is_number = [](std::string_view text) { return parse_number(text).has_value(); };
    return words_.size() > 1 && (parse_base(word(0)) || is_number(word(0))) &&
           std::all_of(words_.begin() + 1, words_.end(), is_number);
  }
  [[nodiscard]] bool at_transfac_matrix() const { return word(0) == "P0" || word(0) == "PO"; }

  [[nodiscard]] double count(std::size_t index) const {
    const std::optional<double> number = parse_number(word(index));
    if (number && *number >= 0 && *number < 1e15) return *number;
    if (index >= words_.size()) lines_.fail(excerpt(line_) + " is cut short", mend);
    lines_.fail(excerpt(word(index)) + " is not a count or a share",
                std::string(formats) + ", as counts or shares with a point for decimals");
  }

  /// The line after its first `skip` letters, as an id and perhaps a name.
  [[nodiscard]] Motif titled(std::size_t skip) const {
    const std::string_view title = trimmed(line_.substr(skip));
    const std::size_t gap = std::min(title.find_first_of(" \t"), title.size());
    const std::string_view name = trimmed(title.substr(gap));
    return {std::string(title.substr(0, gap)), std::string(name.substr(0, name.find('\t')))};
  }

  void require_width(std::size_t columns) const {
    if (columns > max_motif_width) {
      lines_.fail(fmt::format("a motif is wider than {} bases", max_motif_width), "leave it out");
    }
    if (columns_ + columns > max_motif_file_columns) {
      lines_.fail(fmt::format("the motifs have more than {} columns", max_motif_file_columns),
                  "split the file");
    }
  }

  /// Takes a motif whose columns are counts or shares.
  void add(Motif motif, std::size_t line) {
    if (motif.id.empty()) motif.id = fmt::format("motif_{}", motifs_.size() + 1);
    if (motif.columns.empty()) {
      throw InputError(lines_.path(), line, excerpt(motif.id) + " has no matrix", mend);
    }
    for (Column& column : motif.columns) {
      const double total = std::accumulate(column.begin(), column.end(), 0.0);
      if (total > 1.5) motif.sites = std::max(motif.sites, total);
      // To the six decimals of a MEME file, so that each format of a database gives one result.
      if (std::abs(total - 1) > 1e-4) column = normalised(column);
      for (double& share : column) share = std::nearbyint(share * 1e6);
      column = normalised(column);
    }
    columns_ += motif.columns.size();
    motifs_.push_back(std::move(motif));
  }

  /// The number after `key=` on this line.
  [[nodiscard]] std::optional<double> setting(std::string_view key) const {
    const std::size_t place = std::ranges::find(words_, key) - words_.begin();
    return place < words_.size() ? std::optional(count(place + 1)) : std::nullopt;
  }

  void read_meme() {
    while (more()) {
      Motif motif = titled(word(0).size());
      motif.name = motif.name.substr(0, motif.name.find(' '));  // MEME itself goes on with figures.
      const std::size_t line = lines_.line_number();
      for (advance(); more() && word(0) != "MOTIF";) {
        if (word(0) != "letter-probability") {
          advance();
        } else if (motif.columns.empty()) {
          read_meme_matrix(motif);
        } else {
          lines_.fail("a second matrix follows one MOTIF line", mend);
        }
      }
      add(std::move(motif), line);
    }
  }

  void read_meme_matrix(Motif& motif) {
    if (setting("alength").value_or(4) != 4) lines_.fail("the alphabet is not DNA's", formats);
    const std::optional<double> width = setting("w");
    const std::size_t line = lines_.line_number();
    motif.sites = setting("nsites").value_or(0);
    for (advance(); at_number(); advance()) {
      if (words_.size() > 4) lines_.fail("the row has more than four numbers", formats);
      motif.columns.push_back({count(0), count(1), count(2), count(3)});
      require_width(motif.columns.size());
    }
    if (!width || *width == motif.width()) return;
    throw InputError(lines_.path(), line,
                     fmt::format("w= {}, but {} rows follow", *width, motif.width()), mend);
  }

  /// Four rows, which are A, C, G and T unless they start with their letters.
  void read_jaspar_motif() {
    Motif motif{format_stem(lines_.path())};
    const std::size_t line = lines_.line_number();
    if (line_.starts_with('>')) {
      motif = titled(1);
      advance();
    } else if (!motifs_.empty()) {
      lines_.fail(excerpt(line_) + " follows a motif's four rows", formats);
    }
    std::array<bool, 4> seen{};
    for (std::size_t row = 0; row < 4; ++row, advance()) {
      if (!more() || line_.starts_with('>')) {
        throw InputError(lines_.path(), line,
                         fmt::format("{} has {} of its four rows", excerpt(motif.id), row),
                         formats);
      }
      const std::optional<std::size_t> letter = parse_base(word(0));
      const std::size_t first = letter ? 1 : 0;
      const std::size_t base = letter.value_or(row);
      if (std::exchange(seen[base], true)) lines_.fail("a base has two rows", mend);
      require_width(words_.size() - first);
      if (row == 0) motif.columns.resize(words_.size() - first);
      for (std::size_t i = 0; i < motif.columns.size(); ++i) {
        motif.columns[i][base] = count(first + i);
      }
      if (words_.size() - first > motif.columns.size()) {
        lines_.fail("the row is longer than the first", mend);
      }
    }
    add(std::move(motif), line);
  }

  /// An entry's id is the first of AC, ID and NA that it has, and its name the last of the others.
  void read_transfac() {
    while (more()) {
      const std::size_t line = lines_.line_number();
      constexpr std::array<std::string_view, 3> keys = {"AC", "ID", "NA"};
      std::array<std::string, keys.size()> titles;
      Motif motif;
      while (more() && word(0) != "//") {
        if (at_transfac_matrix()) {
          read_transfac_matrix(motif);
          continue;
        }
        if (at_number()) lines_.fail("a row of counts has no P0 line above it", mend);
        const std::size_t key = std::ranges::find(keys, word(0)) - keys.begin();
        if (key < keys.size()) titles[key] = trimmed(line_.substr(2));
        advance();
      }
      for (std::string& title : titles) {
        std::ranges::replace(title, '\t', ' ');
        if (!title.empty()) (motif.id.empty() ? motif.id : motif.name) = title;
      }
      std::ranges::replace(motif.id, ' ', '_');
      if (!motif.id.empty() || !motif.columns.empty()) add(std::move(motif), line);
      if (more()) advance();
    }
  }

  void read_transfac_matrix(Motif& motif) {
    if (!motif.columns.empty()) lines_.fail("a second matrix starts", "end each entry with //");
    std::array<std::size_t, 4> bases = {0, 1, 2, 3};
    for (std::size_t i = 0; i < 4 && words_.size() > 1; ++i) {
      bases[i] = parse_base(word(i + 1)).value_or(4);
    }
    if (!std::ranges::is_permutation(bases, std::array<std::size_t, 4>{0, 1, 2, 3})) {
      lines_.fail("the columns are not A, C, G and T", formats);
    }
    for (advance(); at_number(); advance()) {
      Column& column = motif.columns.emplace_back();
      for (std::size_t i = 0; i < 4; ++i) column[bases[i]] = count(i + 1);
      require_width(motif.columns.size());
    }
  }

  LineReader lines_;
  std::string_view line_;
  std::vector<std::string_view> words_;  // Empty at the end of the file.
  std::vector<Motif> motifs_;
  std::size_t columns_ = 0;
};

}  // namespace

std::vector<Motif> read_motifs(const fs::path& path) { return MotifReader(path).read(); }

std::string meme_text(std::span<const Motif> motifs) {
  constexpr double assumed_sites = 20;  // As the MEME suite assumes.
  std::string text =
      "MEME version 4\n\nALPHABET= ACGT\n\nstrands: + -\n\n"
      "Background letter frequencies\nA 0.25 C 0.25 G 0.25 T 0.25\n";
  for (const Motif& motif : motifs) {
    std::string name = motif.name.empty() ? motif.id : motif.name;
    std::ranges::replace(name, ' ', '_');
    text += fmt::format(
        "\nMOTIF {} {}\nletter-probability matrix: alength= 4 w= {} nsites= {:.0f} E= 0\n",
        motif.id, name, motif.width(), motif.sites >= 1 ? motif.sites : assumed_sites);
    for (const auto& [a, c, g, t] : motif.columns) {
      text += fmt::format(" {:.6f} {:.6f} {:.6f} {:.6f}\n", a, c, g, t);
    }
  }
  return text + '\n';
}

}  // namespace locusfit
