#include "genome/interval_columns.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/error.hpp"
#include "genome/headings.hpp"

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

/// What a column header says.
struct Header {
  Columns columns;
  std::optional<std::size_t> width;
};

/// Nothing unless the line names the start and the end.
std::optional<Header> read_header(const TableReader& line, IntervalFormat format) {
  const auto start = find_column(line, {"start", "chromstart", "begin"});
  const auto end = find_column(line, {"end", "chromend", "stop"});
  const auto chromosome = find_column(line, {"chrom", "chr", "chromosome", "seqnames", "contig"});
  if (!start || !end || (!chromosome && *start != 1)) return std::nullopt;
  const auto width = find_column(line, {"width"});
  auto value = format == IntervalFormat::Peaks ? find_column(line, {"signalvalue", "signal"})
                                               : find_column(line, {"score", "value"});
  if (!value) {
    value = standard_columns(format, std::min({chromosome.value_or(0), *start, *end})).value;
    if (value == width || value == find_column(line, {"strand"})) value = line.size();
  }
  return Header{{chromosome.value_or(0), *start, *end, *value}, width};
}

/// BED's end is its start plus its width. GRanges count from 1, and there the end is one less.
bool counts_from_one(const TableReader& row, const Columns& columns, std::size_t width) {
  return row.is_numeric(width) &&
         row.coordinate(width, "width") ==
             row.coordinate(columns.end, "end") - row.coordinate(columns.start, "start") + 1;
}

}  // namespace

bool is_aside(const TableReader& row, const Columns& columns, const Chromosomes& chromosomes) {
  if (row[0] == "track" || row[0] == "browser") return !row.is_numeric(1);
  return is_total(row) && chromosomes.find(row[columns.chromosome]) < 0;
}

void settle_spaces(TableReader& row, std::size_t cells_above) {
  constexpr std::size_t name = 3;
  constexpr std::size_t score = 4;
  constexpr std::size_t strand = 5;
  const auto is_strand = [](std::string_view cell) {
    return cell == "+" || cell == "-" || cell == ".";
  };
  row.try_spaces([&](const std::vector<std::string_view>& by_tabs) {
    if (by_tabs.size() <= name) return false;
    if (by_tabs.size() == score && row.size() == score + 1 && row.is_numeric(score)) {
      return cells_above == row.size() || by_tabs[name].find("  ") != std::string_view::npos;
    }
    const bool had_strand = by_tabs.size() > strand && is_strand(by_tabs[strand]);
    return is_strand(row[strand]) && (!had_strand || row[name] == by_tabs[name]);
  });
}

std::optional<Columns> find_first_interval(TableReader& row, IntervalFormat format,
                                           const Chromosomes& chromosomes) {
  Headings headings;
  std::optional<Header> header;
  std::optional<InputError> not_a_table;
  while (!headings.are_too_many() && row.next()) {
    const Columns plain = header ? header->columns : standard_columns(format, 0);
    if (is_aside(row, plain, chromosomes)) continue;
    const bool numbered =
        headings.lack_a_column(row) || (!header && headings.find_row_number(row, 2));
    const std::size_t shift = numbered ? 1 : 0;
    Columns columns = {plain.chromosome + shift, plain.start + shift, plain.end + shift,
                       plain.value + shift};
    const bool has_numbers = row.is_numeric(columns.start) && row.is_numeric(columns.end);
    if (!counts_columns(row, 3) &&
        (has_numbers || chromosomes.find(row[columns.chromosome]) >= 0)) {
      if (header && header->width && counts_from_one(row, columns, *header->width + shift)) {
        columns.first_base = 1;
      }
      return columns;
    }
    if (!not_a_table) {
      not_a_table.emplace(row.lines().path(), row.lines().line_number(),
                          excerpt(row.line()) + " is not an interval", bed_columns);
    }
    headings.add(row);
    if (header) continue;
    header = read_header(row, format);
    // Cells before the coordinates may hold spaces.
    if (header &&
        std::max({header->columns.chromosome, header->columns.start, header->columns.end}) > 2)
      row.keep_separator();
  }
  if (not_a_table && (!header || headings.are_too_many())) throw InputError(*not_a_table);
  return std::nullopt;
}

}  // namespace locusfit
