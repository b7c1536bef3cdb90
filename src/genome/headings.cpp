#include "genome/headings.hpp"

#include <algorithm>
#include <array>

namespace locusfit {

void Headings::add(const TableReader& row) {
  ++count_;
  indented_ = row[0].empty();
  quoted_cells_ = row.line().starts_with('"') ? row.size() : 0;
}

bool Headings::lack_a_column(const TableReader& row) const {
  return quoted_cells_ > 1 && row.size() == quoted_cells_ + 1 && row.is_numeric(0) &&
         row.line().starts_with('"');
}

bool Headings::find_row_number(const TableReader& row, std::size_t numbers) const {
  if (!row.is_numeric(2) || !row.is_numeric(1 + numbers)) return false;
  if (indented_ && row.is_numeric(0)) return true;
  return !row.is_numeric(1) && (row[0].empty() || row.is_numeric(0));
}

bool counts_columns(const TableReader& row, std::size_t columns) {
  const std::size_t first = row[0].empty() ? 1 : 0;
  for (std::size_t column = 0; column < columns; ++column) {
    if (row[first + column] != std::to_string(column)) return false;
  }
  for (std::size_t column = first + columns; column < row.size(); ++column) {
    if (row[column].size() > 2) return false;
  }
  return true;
}

bool is_total(const TableReader& row) {
  constexpr std::array<std::string_view, 5> words = {"total", "totals", "subtotal", "grand", "sum"};
  const std::string_view cell = row[row[0].empty() ? 1 : 0];
  return std::ranges::count(words, lower_case(cell.substr(0, cell.find_first_of(" :")))) > 0;
}

}  // namespace locusfit
