#pragma once

#include <cstddef>
#include <optional>

#include "genome/chromosomes.hpp"
#include "genome/interval_format.hpp"
#include "genome/table.hpp"

namespace locusfit {

inline constexpr const char* bed_columns = "give a BED file: chromosome, start and end come first";

struct Columns {
  std::size_t chromosome = 0;
  std::size_t start = 1;
  std::size_t end = 2;
  std::size_t value = 0;
  std::int64_t first_base = 0;  // 1 in a table of Bioconductor's GRanges.
};

/// A line that may stand between intervals: `track`, `browser`, or a spreadsheet's total.
bool is_aside(const TableReader& row, const Columns& columns, const Chromosomes& chromosomes);

/// A space after the coordinates may lie in the name or stand for a tab. Takes it for a tab where
/// that puts the strand in its column, or gives BED5 the score that the row above had.
void settle_spaces(TableReader& row, std::size_t cells_above);

/// Moves `row` past titles and a column header to the first interval, and says which column holds
/// what: a header may name them, and R and pandas put row numbers first. Returns nothing for a
/// file without rows, and refuses one that has only lines of another kind.
std::optional<Columns> find_first_interval(TableReader& row, IntervalFormat format,
                                           const Chromosomes& chromosomes);

}  // namespace locusfit
