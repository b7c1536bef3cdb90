#pragma once

#include <cstddef>

#include "genome/table.hpp"

namespace locusfit {

/// The lines that people and their tools put above a table's first row: titles, a column header.
class Headings {
 public:
  /// Takes the row as one more heading.
  void add(const TableReader& row);

  [[nodiscard]] int count() const { return count_; }
  /// Whether a file with so many cannot be the table that was asked for.
  [[nodiscard]] bool are_too_many() const { return count_ > 20; }

  /// Whether the last heading shows that `row` starts with a row number, as R's write.table does.
  [[nodiscard]] bool lack_a_column(const TableReader& row) const;
  /// Whether `row` is a row number, as pandas and R write it, then a name and `numbers` numbers.
  [[nodiscard]] bool find_row_number(const TableReader& row, std::size_t numbers) const;

 private:
  int count_ = 0;
  bool indented_ = false;         // The last one heads its row numbers with an empty cell.
  std::size_t quoted_cells_ = 0;  // In the last one.
};

/// Whether the row is 0, 1, ...: pandas heads at least these `columns` so if they have no names.
bool counts_columns(const TableReader& row, std::size_t columns);

/// Whether the row starts with "Total" or the like, as a spreadsheet's last one does.
bool is_total(const TableReader& row);

}  // namespace locusfit
