#include "data_prep/audit.hpp"
#include "genome/text_file.hpp"
#include "report/sections.hpp"

namespace locusfit {
namespace {

std::string with_share(std::int64_t part, std::int64_t whole) {
  if (whole == 0) return "0";
  return fmt::format("{} ({:.3g}%)", grouped(part),
                     100 * static_cast<double>(part) / static_cast<double>(whole));
}

Html split_table(const Manifest& manifest) {
  Row headings = {"Split", manifest.schema.per_base ? "Tiles" : "Windows", "Positive"};
  if (manifest.schema.per_base) headings.insert(headings.end(), {"Scored bases", "In sites"});
  std::vector<Row> rows;
  for (const Split split : all_splits) {
    const SplitInfo& info = manifest[split];
    rows.push_back({std::string(split_name(split)), grouped(info.samples()),
                    with_share(info.positives(), info.samples())});
    if (!manifest.schema.per_base) continue;
    std::vector<std::string> shares;
    shares.reserve(info.label_bases.size());
    for (const std::int64_t bases : info.label_bases) {
      shares.push_back(with_share(bases, info.scored_bases));
    }
    rows.back().insert(rows.back().end(), {grouped(info.scored_bases), list_some(shares)});
  }
  return table(headings, rows);
}

}  // namespace

void add_data(Page& page, const Dataset& data, ThreadPool& pool) {
  const Manifest& manifest = data.manifest();
  const Leakage leakage = audit(data, pool);
  const std::array<std::pair<const char*, std::int64_t>, 5> ties = {
      {{"overlap one", leakage.overlaps},
       {"repeat one", leakage.repeats},
       {"are the reverse complement of one", leakage.reverse_complements},
       {"nearly copy one", leakage.near_duplicates},
       {"share a site or a group with one", leakage.shared_groups}}};
  std::vector<Row> rows;
  std::int64_t leaks = 0;
  for (const auto& [tie, count] : ties) {
    rows.push_back({tie, grouped(count)});
    leaks += count;
  }
  page.add_headline("Leaks between splits", grouped(leaks), "overlaps and copies", leaks > 0);

  page.begin_section("Data and leakage");
  page.add(html("<p>{} holds {} and {}. Labels: {}.</p>\n", data.folder().string(),
                manifest.schema.has_sequence ? "sequence" : "no sequence",
                counted(manifest.schema.tracks.size(), "track"),
                list_some(manifest.schema.labels)));
  page.add(html("<div class=\"beside\">{}{}</div>\n", split_table(manifest),
                table({"Against the windows of other splits, those that", "Count"}, rows)));
  Html notes;
  for (const std::string& note : manifest.notes) notes += html("<li>{}</li>", note);
  if (manifest.notes.empty()) return;
  page.add(html("<div class=\"note\">Noted when it was prepared:<ul>{}</ul></div>\n", notes));
}

}  // namespace locusfit
