#include "genome/interval_columns.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/error.hpp"

namespace locusfit {
namespace {

Columns standard_columns(IntervalFormat format, std::size_t first) {
  std::size_t value = 4;
  if (format == IntervalFormat::BedGraph) value = 3;
  if (format == IntervalFormat::Peaks) value = 6;
  return {first, first + 1, first + 2, first + value};
}

std::optional<std::size_t> find_column(const TableReader& header,
                                       std::initializer_list<std::string_view> names) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (std::ranges::count(names, lower_case(header[column])) > 0) return column;
  }
  return std::nullopt;
}

/// Nothing unless the line names the start and the end.
std::optional<Columns> named_columns(const TableReader& header, IntervalFormat format) {
  const auto start = find_column(header, {"start", "chromstart", "begin"});
  const auto end = find_column(header, {"end", "chromend", "stop"});
  const auto chromosome = find_column(header, {"chrom", "chr", "chromosome", "seqnames", "contig"});
  if (!start || !end || (!chromosome && *start != 1)) return std::nullopt;
  const auto value = format == IntervalFormat::Peaks
                         ? find_column(header, {"signalvalue", "signal"})
                         : find_column(header, {"score", "value"});
  const std::size_t first = std::min({chromosome.value_or(0), *start, *end});
  return Columns{chromosome.value_or(0), *start, *end,
                 value.value_or(standard_columns(format, first).value)};
}

/// pandas heads columns that have no names with their numbers.
bool counts_columns(const TableReader& row) {
  const std::size_t first = row[0].empty() ? 1 : 0;
  return row[first] == "0" && row[first + 1] == "1" && row[first + 2] == "2";
}

}  // namespace

bool is_browser_line(const TableReader& row) {
  return (row[0] == "track" || row[0] == "browser") && !row.is_numeric(1);
}

std::optional<Columns> find_first_interval(TableReader& row, IntervalFormat format,
                                           const Chromosomes& chromosomes) {
  constexpr int most_titles = 20;
  std::optional<Columns> named;
  bool indented = false;         // The line above heads its row numbers with an empty cell.
  std::size_t quoted_cells = 0;  // In the line above. R's write.table has none for row numbers.
  std::optional<InputError> not_a_table;
  for (int titles = 0; titles <= most_titles && row.next();) {
    if (is_browser_line(row)) continue;
    Columns columns = named.value_or(standard_columns(format, 0));
    const bool follows_number = !row.is_numeric(1) && row.is_numeric(2) && row.is_numeric(3) &&
                                (row[0].empty() || row.is_numeric(0));
    if ((quoted_cells > 2 && row.size() == quoted_cells + 1) ||
        (!named && (follows_number || (indented && row.is_numeric(0) && row.is_numeric(3))))) {
      columns = {columns.chromosome + 1, columns.start + 1, columns.end + 1, columns.value + 1};
    }
    const bool has_numbers = row.is_numeric(columns.start) && row.is_numeric(columns.end);
    if (!counts_columns(row) && (has_numbers || chromosomes.find(row[columns.chromosome]) >= 0)) {
      return columns;
    }
    if (titles++ == 0) {
      not_a_table.emplace(row.lines().path(), row.lines().line_number(),
                          excerpt(row.line()) + " is not an interval", bed_columns);
    }
    if (!named) {
      named = named_columns(row, format);
      // Cells before the coordinates may hold spaces.
      if (named && std::max({named->chromosome, named->start, named->end}) > 2)
        row.keep_separator();
    }
    indented = row[0].empty();
    quoted_cells = row.line().starts_with('"') ? row.size() : 0;
    if (titles > most_titles) named.reset();
  }
  if (not_a_table && !named) throw InputError(*not_a_table);
  return std::nullopt;
}

}  // namespace locusfit
