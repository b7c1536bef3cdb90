#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "genome/text_file.hpp"

namespace locusfit {

/// The rows of a table as people and their tools save one: separated by tabs, spaces, commas or
/// semicolons, with or without quotes. Skips empty rows and `#` comments.
class TableReader {
 public:
  explicit TableReader(const fs::path& path) : lines_(path) {}

  /// Moves to the next row. Returns false at the end of the file.
  bool next();

  /// Splits all later rows as this one, instead of each by the look of its first cells.
  void keep_separator() { keeps_separator_ = true; }

  /// If tabs part this row and it holds spaces too, splits it at both, and keeps that unless
  /// `is_better(the cells as they were)` denies it.
  void try_spaces(const std::function<bool(const std::vector<std::string_view>&)>& is_better);

  [[nodiscard]] const LineReader& lines() const { return lines_; }
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  /// Empty beyond the row's end.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }

  /// Whether the cell starts as a number does.
  [[nodiscard]] bool is_numeric(std::size_t column) const;

  /// A count of bases. Refuses one that is negative, fractional, ambiguous or already rounded.
  /// `what` names the column in messages.
  [[nodiscard]] std::int64_t coordinate(std::size_t column, std::string_view what) const;

  /// A finite number; 0 for an empty cell, ".", NA and NaN.
  [[nodiscard]] float value(std::size_t column) const;

 private:
  void split(char separator);
  [[nodiscard]] std::string plain_number(std::string_view cell, bool whole) const;

  LineReader lines_;
  std::string_view line_;
  char separator_ = '\t';
  bool keeps_separator_ = false;
  std::vector<std::string_view> cells_;
};

}  // namespace locusfit
