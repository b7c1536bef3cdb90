#include "genome/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/core.h>

#include "genome/chromosomes.hpp"

namespace locusfit {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

template <typename T>
std::optional<T> parse(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T number{};
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

/// ',' or ';' if one follows the first cell; '\t' if single tabs part the first three; or ' '.
char separator_of(std::string_view line) {
  const std::size_t quoted = line.starts_with('"') ? line.find('"', 1) : 0;
  int tabs = 0;
  for (std::size_t place = quoted; place < line.size() && tabs < 3; ++place) {
    const char letter = line[place];
    if (letter == '\t') {
      if (place + 1 < line.size() && is_blank(line[place + 1]) && tabs < 2) return ' ';
      ++tabs;
    } else if (letter == ' ') {
      const std::string_view rest = trimmed(line.substr(place));
      if (!rest.starts_with(',') && !rest.starts_with(';')) return ' ';
    } else if (tabs == 0 && (letter == ',' || letter == ';')) {
      return letter;
    }
  }
  return '\t';
}

/// Whether `mark` may be setting off thousands, as in 12,500 and 1.250.000.
bool is_grouped(std::string_view text, char mark) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.starts_with('0')) return false;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const bool sound = (text.size() - place) % 4 == 0 ? text[place] == mark : is_digit(text[place]);
    if (!sound) return false;
  }
  return true;
}

/// R writes an exponent only where that is exact and shorter than the digits (1e+05, 1.25e+08).
/// awk and spreadsheets use one for a number that they have rounded (1.23457e+06, 1.23E+08).
bool is_rounded(std::string_view text, std::int64_t number) {
  const std::size_t exponent = text.find_first_of("eE");
  if (exponent == std::string_view::npos) return false;
  const std::size_t given = std::ranges::count_if(text.substr(0, exponent), is_digit);
  const std::size_t needed = std::to_string(number).size();
  return given > 2 && given < needed && (text[exponent] == 'E' || text.size() >= needed);
}

}  // namespace

bool TableReader::next() {
  while (lines_.next(line_)) {
    while (line_.starts_with(' ')) line_.remove_prefix(1);  // A tab there ends an empty cell.
    if (!keeps_separator_) separator_ = separator_of(line_);
    split(separator_);
    if (!cells_.empty() && !cells_.front().starts_with('#') && !trimmed(line_).starts_with('#')) {
      return true;
    }
  }
  return false;
}

void TableReader::try_spaces(
    const std::function<bool(const std::vector<std::string_view>&)>& is_better) {
  if (separator_ != '\t' || keeps_separator_ || line_.find(' ') == std::string_view::npos) return;
  if (std::ranges::count(cells_, "") > 0) return;  // Splitting at spaces would lose them.
  std::vector<std::string_view> by_tabs = cells_;
  split(' ');
  if (!is_better(by_tabs)) cells_ = std::move(by_tabs);
}

void TableReader::split(char separator) {
  cells_.clear();
  const auto is_separator = [separator](char letter) {
    return separator == ' ' ? is_blank(letter) : letter == separator;
  };
  for (std::size_t start = 0; start < line_.size();) {
    std::size_t end = start;
    for (bool quoted = false; end < line_.size() && (quoted || !is_separator(line_[end])); ++end) {
      if (line_[end] == '"') quoted = !quoted && (end == start || line_[end - 1] <= '"');
    }
    std::string_view cell = trimmed(line_.substr(start, end - start));
    start = end + 1;
    if (cell.empty() && separator == ' ') continue;
    cells_.push_back(trimmed(unquoted(cell)));
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

bool TableReader::is_numeric(std::size_t column) const {
  std::string_view cell = (*this)[column];
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  return !cell.empty() && is_digit(cell.front());
}

/// Without thousands marks, and with a decimal point for a decimal comma.
std::string TableReader::plain_number(std::string_view cell, bool whole) const {
  std::string text(cell);
  const std::size_t point = text.find('.');
  const bool commas_group = separator_ != ';' && is_grouped(cell.substr(0, point), ',');
  const char mark = commas_group ? ',' : '.';
  if (commas_group || is_grouped(cell, '.')) {
    // With one mark it could be a decimal one, but a whole number has no use for a decimal comma.
    const bool one_mark = std::ranges::count(cell, ',') + std::ranges::count(cell, '.') == 1;
    if (one_mark && whole != commas_group) {
      lines_.fail(fmt::format("in {}, '{}' may mark thousands or decimals", excerpt(cell), mark),
                  "write numbers without thousands marks, and decimals with a point");
    }
    if (commas_group || !one_mark) std::erase(text, mark);
  }
  std::ranges::replace(text, ',', '.');
  return text;
}

std::int64_t TableReader::coordinate(std::size_t column, std::string_view what) const {
  const std::string_view cell = (*this)[column];
  const auto refuse = [&](std::string_view cause, const std::string& fix) {
    lines_.fail(fmt::format("{} {} {}", what, excerpt(cell), cause), fix);
  };
  if (cell.empty()) {
    lines_.fail(fmt::format("{} has no {}", excerpt(line_), what), "complete or remove the row");
  }
  const auto whole = parse<std::int64_t>(cell);
  const double number = whole ? static_cast<double>(*whole)
                              : parse<double>(plain_number(cell, true)).value_or(std::nan(""));
  if (!whole && number != std::floor(number)) refuse("is not a whole number", "correct the row");
  if (number < 0) refuse("is negative", "coordinates count from 0");
  if (number > max_chromosome_length) {
    refuse(fmt::format("is above {}", max_chromosome_length), "no chromosome may be longer");
  }
  if (!whole && is_rounded(cell, static_cast<std::int64_t>(number))) {
    refuse("has been rounded", "write the file again with every digit of its coordinates");
  }
  return static_cast<std::int64_t>(number);
}

float TableReader::value(std::size_t column) const {
  const std::string_view cell = (*this)[column];
  constexpr std::array<std::string_view, 6> missing = {"", ".", "NA", "N/A", "n/a", "#N/A"};
  if (!is_numeric(column) && std::ranges::count(missing, cell) > 0) return 0;
  auto number = parse<double>(cell);
  if (!number) number = parse<double>(plain_number(cell, false));
  if (!number || std::abs(*number) > std::numeric_limits<float>::max()) {
    lines_.fail(fmt::format("{} in column {} is not a finite number", excerpt(cell), column + 1),
                "correct it, or give the file the extension of its format");
  }
  return std::isnan(*number) ? 0 : static_cast<float>(*number);
}

}  // namespace locusfit
