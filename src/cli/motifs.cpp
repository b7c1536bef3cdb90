#include <iostream>

#include <nlohmann/json.hpp>

#include "cli/bounded.hpp"
#include "cli/model_options.hpp"
#include "core/log.hpp"
#include "interpret/find_motifs.hpp"
#include "train/run_folder.hpp"

namespace locusfit {

void motifs_command(const Arguments& arguments) {
  CommandLine line("motifs RUN [-o DIR] [--database FILE]",
                   "Turns a model's first-layer kernels into motifs and logos, ranks them by\n"
                   "importance, matches them against a database, and clusters them.",
                   "locusfit motifs run --database JASPAR2024_CORE_insects.meme");
  std::string run;
  std::string output;
  std::string database;
  std::string data;
  bool json = false;
  int threads = 0;
  MotifSearch search;
  ClusterSettings& clustering = search.clustering;
  line.operand("RUN", &run);
  auto add = line.options();
  add("output,o", po::value(&output)->value_name("DIR"), "by default RUN/motifs");
  add("database", po::value(&database)->value_name("FILE"), "motifs as MEME, JASPAR or TRANSFAC");
  add("max-q", bounded(line, "max-q", &search.max_q, 0.0, 1.0),
      "list matches with a lower q-value");
  add("data", po::value(&data)->value_name("DATA"), "by default the run's own data");
  add("split", po::value(&search.split)->default_value(search.split), "train, valid, test or all");
  add("label", po::value(&search.label)->value_name("NAME"), "of a model that has several");
  add("max-windows", bounded(line, "max-windows", &search.max_windows, 1, 1'000'000),
      "draw at most this many positives, and as many negatives");
  add("min-sites", bounded(line, "min-sites", &search.min_sites, 1, 1'000'000),
      "leave out kernels with fewer");
  add("trim", bounded(line, "trim", &clustering.trim_bits, 0.0, 2.0),
      "for clustering, drop edge columns with fewer bits");
  add("cluster-distance", bounded(line, "cluster-distance", &clustering.distance, 0.0, 1.0),
      "where to cut the tree");
  add("threads", bounded(line, "threads", &threads, 0, 4096), "0 uses every CPU");
  add("json", po::bool_switch(&json), "print one JSON object");
  if (!line.parse(arguments)) return;

  search.output = output.empty() ? fs::path(run) / "motifs" : fs::path(output);
  search.database = database;
  search.threads = World().threads(threads);
  const Ensemble model = load_ensemble(run);
  const Json summary = find_motifs(model, open_run_data(run, data), search);
  log_info("wrote {}", search.output.string());
  if (json) return print_json(summary);
  std::cout << motifs_to_text(summary);
}

}  // namespace locusfit
