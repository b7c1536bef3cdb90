#include "genome/chromosomes.hpp"

#include <optional>

#include "core/error.hpp"
#include "core/log.hpp"
#include "genome/headings.hpp"

namespace locusfit {
namespace {

std::string common_spelling(std::string_view name) {
  std::string spelling = lower_case(name);
  if (spelling.starts_with("chr")) spelling.erase(0, 3);
  return spelling == "mt" || spelling == "mitochondrion_genome" ? "m" : spelling;
}

std::size_t hash_of(const std::string& spelling) { return std::hash<std::string>()(spelling); }

/// As "chr2L", "chrX" and "12" do, and "chrom" and "hg19" do not.
bool looks_like_chromosome(std::string_view name) {
  constexpr std::string_view firsts = "0123456789IMUWXYZ";
  if (name.starts_with("chr")) return name.size() > 3 && firsts.find(name[3]) != std::string::npos;
  return name.size() <= 2 && name.find_first_of("0123456789") == 0;
}

/// Moves past the headings, and returns the column of the names.
std::optional<std::size_t> find_first_chromosome(TableReader& row, const std::string& fix) {
  std::optional<InputError> not_a_table;
  for (Headings headings; !headings.are_too_many() && row.next(); headings.add(row)) {
    if (!counts_columns(row, 2)) {
      if (headings.lack_a_column(row) || headings.find_row_number(row, 1)) return 1;
      if (row.is_numeric(1) || looks_like_chromosome(row[0])) return 0;
    }
    if (!not_a_table) {
      not_a_table.emplace(row.lines().path(), row.lines().line_number(),
                          excerpt(row.line()) + " is not a chromosome with its length", fix);
    }
    if (row[0].starts_with('>')) break;
    log_info("{}: skipped {} as a heading", row.lines().path().string(), excerpt(row.line()));
  }
  if (not_a_table) throw InputError(*not_a_table);
  return std::nullopt;
}

}  // namespace

Chromosomes::Chromosomes(const std::vector<std::string>& names,
                         const std::vector<std::int64_t>& lengths) {
  for (std::size_t index = 0; index < names.size(); ++index)
    append(names[index], lengths.at(index));
}

Chromosomes Chromosomes::read(const fs::path& path) {
  const std::string fix = "give each chromosome's name and length, one a line";
  Chromosomes chromosomes;
  TableReader row(path);
  const std::optional<std::size_t> column = find_first_chromosome(row, fix);
  for (bool more = column.has_value(); more; more = row.next()) {
    const std::string name(row[*column]);
    if (is_total(row) || name == "*") continue;  // `samtools idxstats` ends with "*".
    if (name.empty()) row.lines().fail("the row has no name", fix);
    const std::int64_t length = row.coordinate(*column + 1, "length");
    if (length == 0) row.lines().fail(excerpt(name) + " has length 0", fix);
    const int earlier = chromosomes.find(name);
    if (earlier >= 0 && chromosomes.name(earlier) == name &&
        chromosomes.length(earlier) == length) {
      continue;
    }
    chromosomes.add(name, length, path, row.lines().line_number());
  }
  if (chromosomes.size() == 0) throw InputError(path, "lists no chromosomes", fix);
  return chromosomes;
}

void Chromosomes::add(const std::string& name, std::int64_t length, const fs::path& source,
                      std::size_t line) {
  const auto refuse = [&](const std::string& cause, const std::string& fix) {
    throw line > 0 ? InputError(source, line, cause, fix) : InputError(source, cause, fix);
  };
  if (name.size() > longest_name) {
    refuse(fmt::format("the name is over {} bytes", longest_name), "shorten it");
  }
  if (size() == max_chromosomes) {
    refuse(fmt::format("there are more than {} chromosomes", max_chromosomes),
           "leave out the shortest scaffolds");
  }
  if (const int earlier = find(name); earlier >= 0 && names_[earlier] == name) {
    refuse("a second chromosome is named " + excerpt(name),
           "rename or remove one: a name ends at the first space");
  }
  append(name, length);
}

void Chromosomes::append(const std::string& name, std::int64_t length) {
  by_spelling_.emplace(hash_of(common_spelling(name)), size());
  names_.push_back(name);
  lengths_.push_back(length);
}

int Chromosomes::find(std::string_view name) const {
  const std::string spelling = common_spelling(name);
  int found = -1;
  int matches = 0;
  for (auto [entry, end] = by_spelling_.equal_range(hash_of(spelling)); entry != end; ++entry) {
    const std::string& own = names_[entry->second];
    if (own == name) return entry->second;
    if (common_spelling(own) != spelling) continue;
    found = entry->second;
    ++matches;
  }
  return matches == 1 ? found : -1;
}

}  // namespace locusfit
