#include "motifs/logo.hpp"
#include "motifs/motif_file.hpp"
#include "report/sections.hpp"
#include "report/summary_file.hpp"

namespace locusfit {
namespace {

constexpr std::size_t leading_motifs = 8;
constexpr std::size_t most_motifs = 64;
constexpr std::size_t most_named_matches = 3;

/// The motifs of a MEME file, which is read when the first is asked for.
class MotifFile {
 public:
  explicit MotifFile(fs::path path) : path_(std::move(path)) {}

  const Motif& operator[](const std::string& id) {
    if (motifs_.empty()) motifs_ = read_motifs(path_);
    const auto found = std::ranges::find(motifs_, id, &Motif::id);
    if (found != motifs_.end()) return *found;
    throw InputError(path_, "lacks the motif " + id, "run `locusfit motifs` again");
  }

 private:
  fs::path path_;
  std::vector<Motif> motifs_;
};

/// The best matches' names, and the logo of the first on the motif's strand.
Row match_cells(const Json& matches, MotifFile& targets) {
  if (matches.empty()) return {html("<small>none</small>"), ""};
  Html names;
  for (std::size_t i = 0; i < std::min(matches.size(), most_named_matches); ++i) {
    const Json& match = matches.at(i);
    names += html("<b>{}</b> {} <small>q = {:.1e}</small><br>", text_at(match, "target_name"),
                  text_at(match, "target_id"), number_at(match, "q_value"));
  }
  const Motif& target = targets[text_at(matches.at(0), "target_id")];
  const bool reversed = matches.at(0).at("orientation") == "-";
  return {names, Html::trusted(motif_logo(reversed ? reverse_complement(target) : target))};
}

void add_summary(Page& page, const fs::path& folder, const Json& summary) {
  MotifFile motifs(folder / "motifs.meme");
  MotifFile targets(folder / "targets.meme");
  const std::string database = text_at(summary, "database");
  Row headings = {"Rank", "Motif", "Logo", "Importance", "Activation ratio"};
  if (!database.empty()) headings.insert(headings.end(), {"Matches", "The best match"});
  std::vector<Row> leading;
  std::vector<Row> further;
  for (const Json& entry : summary.at("motifs")) {
    const std::size_t rank = leading.size() + further.size() + 1;
    if (rank > most_motifs) break;
    const std::string id = text_at(entry, "motif");
    const Html logo = Html::trusted(motif_logo(motifs[id]));
    Row row = {std::to_string(rank),
               html("{}<br><small>{}</small>", id, counted(entry.at("sites"), "site")),
               rank <= leading_motifs ? page.keep_figure("motif-" + id, logo) : logo,
               fmt::format("{:.3g}", number_at(entry, "gradient_importance")),
               decimal(number_at(entry, "activation_ratio"))};
    if (!database.empty()) {
      std::ranges::move(match_cells(entry.at("matches"), targets), std::back_inserter(row));
    }
    (rank <= leading_motifs ? leading : further).push_back(std::move(row));
  }
  page.add(html("<p>The first layer's {} gave {}, and {} never fired. {}</p>\n",
                counted(summary.at("kernels"), "kernel"),
                counted(summary.at("motifs").size(), "motif"), grouped(summary.at("dead_kernels")),
                database.empty() ? "No database was searched."
                                 : fmt::format("Matches are in {}, at q < {}.", database,
                                               summary.value("max_q", 0.05))));
  page.add(table(headings, leading));
  if (!further.empty()) {
    page.add(html("<details><summary>The next {}</summary>{}</details>\n",
                  counted(further.size(), "motif"), table(headings, further)));
  }
  page.add_note(
      "Importance is the kernel's share of the gap in score between positive and negative windows, "
      "by gradient times activation. The ratio is that of its highest activations in the two.");
}

}  // namespace

void add_motifs(Page& page, const fs::path& folder) {
  page.begin_section("Motifs");
  read_summary(folder, "locusfit-motifs", 1, "motifs",
               [&](const Json& summary) { add_summary(page, folder, summary); });
}

}  // namespace locusfit
