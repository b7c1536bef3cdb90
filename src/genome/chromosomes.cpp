#include "genome/chromosomes.hpp"

#include "core/error.hpp"
#include "core/log.hpp"
#include "genome/table.hpp"

namespace locusfit {
namespace {

std::string common_spelling(std::string_view name) {
  std::string spelling = lower_case(name);
  if (spelling.starts_with("chr")) spelling.erase(0, 3);
  return spelling == "mt" || spelling == "mitochondrion_genome" ? "m" : spelling;
}

}  // namespace

Chromosomes::Chromosomes(const std::vector<std::string>& names,
                         const std::vector<std::int64_t>& lengths) {
  for (std::size_t index = 0; index < names.size(); ++index) add(names[index], lengths.at(index));
}

Chromosomes Chromosomes::read(const fs::path& path) {
  const std::string fix = "give each chromosome's name and length, one a line";
  Chromosomes chromosomes;
  for (TableReader row(path); row.next();) {
    const bool is_heading = chromosomes.size() == 0 && !row.is_numeric(1);
    if (is_heading && row.lines().line_number() < 10 && !row[0].starts_with('>')) {
      log_info("{}: skipped {} as a heading", path.string(), excerpt(row.line()));
      continue;
    }
    if (row[0].empty()) row.lines().fail("the row has no name", fix);
    const std::int64_t length = row.coordinate(1, "length");
    if (length == 0) row.lines().fail(excerpt(row[0]) + " has length 0", fix);
    if (!chromosomes.add(std::string(row[0]), length)) {
      row.lines().fail(excerpt(row[0]) + " is listed twice", fix);
    }
  }
  if (chromosomes.size() == 0) throw InputError(path, "lists no chromosomes", fix);
  return chromosomes;
}

bool Chromosomes::add(const std::string& name, std::int64_t length) {
  if (!by_name_.emplace(name, size()).second) return false;
  const auto [entry, is_new] = by_any_spelling_.emplace(common_spelling(name), size());
  if (!is_new) entry->second = -1;
  names_.push_back(name);
  lengths_.push_back(length);
  return true;
}

int Chromosomes::find(std::string_view name) const {
  if (const auto exact = by_name_.find(std::string(name)); exact != by_name_.end()) {
    return exact->second;
  }
  const auto other = by_any_spelling_.find(common_spelling(name));
  return other == by_any_spelling_.end() ? -1 : other->second;
}

}  // namespace locusfit
