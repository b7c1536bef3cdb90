#include "interpret/find_motifs.hpp"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "interpret/kernel_survey.hpp"
#include "motifs/logo.hpp"
#include "motifs/motif_file.hpp"
#include "motifs/tomtom.hpp"
#include "store/result_folder.hpp"

namespace locusfit {
namespace {

using Matches = std::vector<MotifMatch>;

struct Findings {
  std::vector<KernelMotif> kernels;  // The most important first.
  std::vector<Motif> motifs;         // The kernels', and then the clusters' means.
  std::vector<Motif> targets;
  std::vector<Matches> matches;  // Of each motif.
  Clustering clustering;
};

std::vector<Motif> read_targets(const fs::path& database, const Ensemble& model) {
  for (const SavedModel& member : model.members) {
    if (member.spec.layers.front().length <= Tomtom::max_query_width) continue;
    throw Error(fmt::format("kernels longer than {} cannot be matched", Tomtom::max_query_width),
                "leave out --database");
  }
  std::vector<Motif> targets = read_motifs(database);
  if (targets.size() < 50) {
    log_info("p-values come from the database's own columns, and are rough with {} motifs",
             targets.size());
  }
  return targets;
}

std::vector<Matches> match_all(std::span<const Motif> motifs, std::span<const Motif> targets,
                               double max_q, ThreadPool& pool) {
  const Tomtom tomtom(targets);
  std::vector<Matches> matches(motifs.size());
  ProgressBar progress("matching", "motifs", std::ssize(motifs));
  pool.for_each(motifs.size(), [&](std::size_t index) {
    std::ranges::copy_if(
        tomtom.match(motifs[index]), std::back_inserter(matches[index]),
        [&](const MotifMatch& match) { return match.q_value < max_q || max_q >= 1; });
    progress.advance(1);
  });
  return matches;
}

const char* strand_sign(bool reversed) { return reversed ? "-" : "+"; }

/// Three cells: the best match's id, name and q-value.
std::string best_match_cells(const Findings& found, std::size_t motif) {
  if (found.matches[motif].empty()) return "NA\tNA\tNA";
  const MotifMatch& best = found.matches[motif].front();
  const Motif& target = found.targets[best.target];
  return fmt::format("{}\t{}\t{:.4g}", target.id, target.name, best.q_value);
}

/// Writes matches.tsv and targets.meme, and adds the matches to each kernel's entry.
void write_matches(const Findings& found, ResultFolder& folder, Json& entries) {
  std::string table =
      "motif\timportance_rank\ttarget_id\tq_value\ttarget_name\tp_value\te_value\toffset\toverlap\t"
      "orientation\tconsensus\ttarget_consensus\n";
  std::set<std::size_t> matched;
  for (std::size_t index = 0; index < found.kernels.size(); ++index) {
    const Motif& motif = found.motifs[index];
    Json& listed = entries[index]["matches"] = Json::array();
    for (const MotifMatch& match : found.matches[index]) {
      const Motif& target = found.targets[match.target];
      matched.insert(match.target);
      table += fmt::format("{}\t{}\t{}\t{:.6g}\t{}\t{:.6g}\t{:.6g}\t{}\t{}\t{}\t{}\t{}\n", motif.id,
                           index + 1, target.id, match.q_value, target.name, match.p_value,
                           match.p_value * static_cast<double>(found.targets.size()), match.offset,
                           match.overlap, strand_sign(match.reversed), motif.name,
                           consensus(match.reversed ? reverse_complement(target) : target));
      listed.push_back({{"target_id", target.id},
                        {"target_name", target.name},
                        {"p_value", match.p_value},
                        {"q_value", match.q_value},
                        {"offset", match.offset},
                        {"overlap", match.overlap},
                        {"orientation", strand_sign(match.reversed)}});
    }
  }
  folder.write("matches.tsv", table);
  std::vector<Motif> targets;
  targets.reserve(matched.size());
  for (const std::size_t target : matched) targets.push_back(found.targets[target]);
  if (!targets.empty()) folder.write("targets.meme", meme_text(targets));
}

/// Writes the clusters' files, and names its cluster in each kernel's entry. Returns each kernel's
/// cluster, offset and orientation as cells.
std::vector<std::string> write_clusters(const Findings& found, ResultFolder& folder,
                                        Json& entries) {
  std::vector<std::string> cells(found.kernels.size(), "NA\tNA\tNA");
  std::string table =
      "cluster\tmotifs\tgradient_importance\tconsensus\ttarget_id\ttarget_name\tq_value\n";
  for (std::size_t index = found.kernels.size(); const auto& cluster : found.clustering.clusters) {
    double importance = 0;
    for (std::size_t i = 0; i < cluster.members.size(); ++i) {
      const std::size_t member = cluster.members[i];
      importance += found.kernels[member].gradient_importance;
      entries[member]["cluster"] = cluster.mean.id;
      cells[member] = fmt::format("{}\t{}\t{}", cluster.mean.id, cluster.placements[i].offset,
                                  strand_sign(cluster.placements[i].reversed));
    }
    table += fmt::format("{}\t{}\t{:.6g}\t{}\t{}\n", cluster.mean.id, cluster.members.size(),
                         importance, cluster.mean.name, best_match_cells(found, index++));
  }
  folder.write("clusters.tsv", table);
  if (found.clustering.clusters.empty()) return cells;
  folder.write("clusters.meme", meme_text(std::span(found.motifs).subspan(found.kernels.size())));
  folder.write("tree.nwk", found.clustering.newick);
  return cells;
}

/// Returns an entry for each kernel.
Json write_findings(const Findings& found, ResultFolder& folder) {
  Json entries = Json::array();
  for (const KernelMotif& kernel : found.kernels) {
    entries.push_back({{"motif", kernel.motif.id},
                       {"importance_rank", entries.size() + 1},
                       {"gradient_importance", kernel.gradient_importance},
                       {"gradient_in_positives", kernel.gradient_in_positives},
                       {"activation_ratio", kernel.activation_ratio},
                       {"sites", static_cast<std::int64_t>(kernel.motif.sites)},
                       {"information", information(kernel.motif)},
                       {"consensus", kernel.motif.name},
                       {"cluster", nullptr}});
  }
  const std::vector<std::string> clusters = write_clusters(found, folder, entries);
  write_matches(found, folder, entries);
  std::string table =
      "motif\timportance_rank\tgradient_importance\tgradient_in_positives\tactivation_"
      "ratio\tsites\tinformation\t"
      "consensus\tcluster\tcluster_offset\tcluster_orientation\ttarget_id\ttarget_name\tq_value\n";
  for (std::size_t index = 0; index < found.kernels.size(); ++index) {
    const auto& [motif, in_positives, gradient, ratio] = found.kernels[index];
    table += fmt::format("{}\t{}\t{:.6g}\t{:.6g}\t{:.6g}\t{}\t{:.4g}\t{}\t{}\t{}\n", motif.id,
                         index + 1, gradient, in_positives, ratio, motif.sites, information(motif),
                         motif.name, clusters[index], best_match_cells(found, index));
  }
  folder.write("motifs.tsv", table);
  folder.write("motifs.meme", meme_text(std::span(found.motifs).first(found.kernels.size())));
  for (const Motif& motif : found.motifs) {
    folder.write("logos/" + motif.id + ".svg", motif_logo(motif));
  }
  return entries;
}

}  // namespace

Json find_motifs(const Ensemble& model, const Dataset& data, const MotifSearch& search) {
  const std::size_t label = find_label(model.schema, search.label);
  const auto most = static_cast<std::size_t>(search.max_windows);
  const WindowChoice choice{parse_splits(search.split),
                            label_in_data(model.schema, label, data.schema()), most, most};
  Findings found;
  if (!search.database.empty()) found.targets = read_targets(search.database, model);
  ResultFolder folder(search.output, "locusfit-motifs", {search.database});
  const Windows windows = draw_windows(data, choice);
  ThreadPool pool(search.threads);

  found.kernels = survey_kernels(model, windows, label, pool);
  const std::size_t kernels = found.kernels.size();
  const auto leave_out = [&](int sites) {
    return std::erase_if(found.kernels, [&](const auto& one) { return one.motif.sites < sites; });
  };
  const std::size_t dead = leave_out(1);
  const std::size_t rare = leave_out(search.min_sites);
  if (found.kernels.empty()) {
    throw Error(fmt::format("of {} kernels, {} are dead and {} have fewer than {} sites", kernels,
                            dead, rare, search.min_sites),
                "use more windows with --split all, or train for longer");
  }
  std::ranges::sort(found.kernels, {}, [](const KernelMotif& kernel) {
    return std::pair(-kernel.gradient_importance, std::string_view(kernel.motif.id));
  });
  for (const KernelMotif& kernel : found.kernels) found.motifs.push_back(kernel.motif);
  found.clustering = cluster_motifs(found.motifs, search.clustering, pool);
  for (const MotifCluster& cluster : found.clustering.clusters)
    found.motifs.push_back(cluster.mean);
  found.matches = match_all(found.motifs, found.targets, search.max_q, pool);

  const Json database =
      search.database.empty() ? Json() : Json(search.database.filename().string());
  return folder.publish({{"label", model.schema.labels[label]},
                         {"split", search.split},
                         {"windows", windows.shard.size()},
                         {"positives", std::ranges::count(windows.shard.labels, 1)},
                         {"kernels", kernels},
                         {"dead_kernels", dead},
                         {"rare_kernels", rare},
                         {"database", database},
                         {"max_q", search.max_q},
                         {"clusters", found.clustering.clusters.size()},
                         {"motifs", write_findings(found, folder)}});
}

std::string motifs_to_text(const Json& summary) {
  constexpr std::size_t shown = 10;
  constexpr std::size_t shown_matches = 3;
  const auto count = [&](const char* key) { return summary[key].get<std::size_t>(); };
  const Json& motifs = summary["motifs"];
  std::string text = fmt::format(
      "{} motifs in {} clusters, from {} positive windows\n"
      "left out of {} kernels: {} dead, {} with too few sites\n\n"
      "{:<20}{:>10}{:>7}{:>7}  {:<19}{}\n",
      motifs.size(), count("clusters"), count("positives"), count("kernels"), count("dead_kernels"),
      count("rare_kernels"), "motif", "gradient", "ratio", "sites", "consensus",
      summary["database"].is_null() ? "" : "matches (q)");
  for (std::size_t rank = 0; rank < std::min(shown, motifs.size()); ++rank) {
    const Json& motif = motifs[rank];
    text += fmt::format("{:<20}{:>10.4f}{:>7.2f}{:>7}  {:<18}", motif["motif"].get<std::string>(),
                        motif["gradient_importance"].get<double>(),
                        motif["activation_ratio"].get<double>(), motif["sites"].get<int>(),
                        motif["consensus"].get<std::string>());
    for (std::size_t i = 0; i < std::min(shown_matches, motif["matches"].size()); ++i) {
      const Json& match = motif["matches"][i];
      const auto name = match["target_name"].get<std::string>();
      text +=
          fmt::format(" {} ({:.1g})", name.empty() ? match["target_id"].get<std::string>() : name,
                      match["q_value"].get<double>());
    }
    text += '\n';
  }
  return text;
}

}  // namespace locusfit
