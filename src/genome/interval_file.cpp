#include "genome/interval_file.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "core/error.hpp"
#include "genome/bigwig_reader.hpp"
#include "genome/interval_columns.hpp"

namespace locusfit {
namespace {

using Visit = std::function<void(const Interval&)>;

constexpr const char* other_assembly = "use the assembly that the file was made for";

int match(std::string_view name, const Chromosomes& chromosomes, IntervalReport& report) {
  const int index = chromosomes.find(name);
  if (index >= 0 && report.respelt.empty() && name != chromosomes.name(index)) {
    report.respelt = fmt::format("{} as {}", name, chromosomes.name(index));
  }
  return index;
}

void read_ends(const TableReader& row, const Columns& columns, Interval& interval) {
  interval.start = row.coordinate(columns.start, "start") - columns.first_base;
  interval.end = row.coordinate(columns.end, "end");
  if (interval.start < 0) {
    row.lines().fail("start is 0, but the first row's width shows that the table counts from 1",
                     "correct the row");
  }
  if (interval.end < interval.start) {
    row.lines().fail(fmt::format("end {} is before start {}", interval.end, interval.start),
                     "put the smaller coordinate first, on either strand");
  }
  if (row[columns.chromosome].empty()) row.lines().fail("the row has no chromosome", bed_columns);
}

IntervalReport scan_text(const fs::path& path, const Chromosomes& chromosomes, IntervalUse use,
                         const Visit& visit) {
  const IntervalFormat format = interval_format(path).value_or(IntervalFormat::Bed);
  const bool is_signal = use == IntervalUse::Signal;
  IntervalReport report{.unscored = is_signal && format == IntervalFormat::Bed};
  TableReader row(path);
  const std::optional<Columns> columns = find_first_interval(row, format, chromosomes);
  if (!columns) return report;
  bool has_values = false;
  std::size_t cells_above = 0;

  std::string name;
  Interval interval;
  for (bool more = true; more; more = row.next()) {
    const bool same_chromosome = !name.empty() && row[columns->chromosome] == name;
    if (!same_chromosome && is_aside(row, *columns, chromosomes)) continue;
    read_ends(row, *columns, interval);
    if (is_signal) {
      if (columns->chromosome == 0) settle_spaces(row, cells_above);
      cells_above = row.size();
      interval.value = row.value(columns->value);
    }
    has_values = has_values || row.size() > columns->value;
    report.unscored = report.unscored && interval.value == 0;
    if (!same_chromosome) {
      name = row[columns->chromosome];
      interval.chromosome = match(name, chromosomes, report);
    }
    if (interval.chromosome < 0) {
      ++report.left_out[name];
      continue;
    }
    if (const auto length = chromosomes.length(interval.chromosome);
        length > 0 && interval.end > length) {
      if (!is_signal || interval.start >= length) {
        row.lines().fail(fmt::format("end {} is past the end of {} ({})", interval.end,
                                     chromosomes.name(interval.chromosome), length),
                         other_assembly);
      }
      interval.end = length;
      ++report.clipped;
    }
    ++report.rows;
    visit(interval);
  }
  if (is_signal && !has_values && format != IntervalFormat::Bed) {
    throw InputError(path, fmt::format("has no values in column {}", columns->value + 1),
                     "give the file the extension of its format");
  }
  return report;
}

IntervalReport scan_bigwig(const fs::path& path, const Chromosomes& chromosomes, IntervalUse use,
                           const Visit& visit) {
  if (use != IntervalUse::Signal) throw InputError(path, "holds a signal, not places", bed_columns);
  IntervalReport report;
  BigWigReader file(path);
  bool any_matched = false;
  for (int own = 0; own < file.chromosomes().size(); ++own) {
    const std::string& name = file.chromosomes().name(own);
    const std::int64_t length = file.chromosomes().length(own);
    int index = match(name, chromosomes, report);
    if (index >= 0 && chromosomes.length(index) > 0 && chromosomes.length(index) != length) {
      // Builds of one assembly, such as hg19 and GRCh37, differ in their mitochondria.
      if (index != chromosomes.find("chrM")) {
        throw InputError(path,
                         fmt::format("has {} bases in {}, where the genome has {}", length, name,
                                     chromosomes.length(index)),
                         other_assembly);
      }
      index = -1;
    }
    if (index < 0) {
      report.left_out[name] = 0;
      continue;
    }
    any_matched = true;
    file.scan(own, [&](Interval interval) {
      ++report.rows;
      interval.chromosome = index;
      visit(interval);
    });
  }
  if (any_matched && report.rows == 0) report.left_out.clear();  // It is empty, not misnamed.
  return report;
}

}  // namespace

std::vector<std::string> IntervalReport::notes(const std::string& subject) const {
  std::vector<std::string> sentences;
  if (!respelt.empty()) {
    sentences.push_back(fmt::format("{}: chromosome names were matched, {}", subject, respelt));
  }
  if (!left_out.empty()) {
    std::vector<std::string> counts;
    counts.reserve(left_out.size());
    for (const auto& [name, count] : left_out) {
      counts.push_back(count > 0 ? fmt::format("{} {}", name, count) : name);
    }
    sentences.push_back(fmt::format("{}: rows left out on chromosomes that the genome lacks: {}",
                                    subject, list_some(counts, 30)));
  }
  if (clipped > 0) {
    sentences.push_back(fmt::format("{}: {} rows clipped at a chromosome's end", subject, clipped));
  }
  return sentences;
}

void IntervalReport::require_match(const fs::path& path, const Chromosomes& chromosomes) const {
  if (rows > 0 || left_out.empty()) return;
  std::vector<std::string> names;
  names.reserve(left_out.size());
  for (const auto& entry : left_out) names.push_back(entry.first);
  throw InputError(path,
                   fmt::format("none of its chromosomes ({}) is in the genome ({})",
                               list_some(names), list_some(chromosomes.names())),
                   std::string(other_assembly) + ", or rename them");
}

IntervalReport scan_intervals(const fs::path& path, const Chromosomes& chromosomes, IntervalUse use,
                              const Visit& visit) {
  const bool is_bigwig = interval_format(path) == IntervalFormat::BigWig;
  return (is_bigwig ? scan_bigwig : scan_text)(path, chromosomes, use, visit);
}

IntervalFile read_intervals(const fs::path& path, const Chromosomes& chromosomes, IntervalUse use) {
  std::vector<Interval> intervals;
  const IntervalReport report = scan_intervals(
      path, chromosomes, use, [&](const Interval& interval) { intervals.push_back(interval); });
  report.require_match(path, chromosomes);
  if (report.unscored) {
    for (Interval& interval : intervals) interval.value = 1;
  }
  std::ranges::sort(intervals);
  intervals.erase(std::unique(intervals.begin(), intervals.end()), intervals.end());
  return {std::move(intervals), report.notes(path)};
}

}  // namespace locusfit
