#include "interpret/explain.hpp"

#include <nlohmann/json.hpp>

#include "cli/bounded.hpp"
#include "cli/model_options.hpp"
#include "core/log.hpp"
#include "train/run_folder.hpp"

namespace locusfit {

void explain_command(const Arguments& arguments) {
  CommandLine line(
      "explain RUN [-o DIR] [--sequences FASTA | --regions BED --genome FASTA]",
      "Attributes each window's score to its bases and tracks, as logos, bigWig, and\n"
      "HDF5 for TF-MoDISco. By default it takes the positives of the run's test split.",
      "locusfit explain run -o explained\n"
      "  locusfit explain run --regions sites.bed --genome genome.fa.gz --method mutagenesis");
  std::string run;
  std::string output;
  std::string sequences;
  std::string regions;
  std::string genome;
  std::string sizes;
  std::string data;
  std::string method = "gradients";
  bool json = false;
  Explanation request;
  ExplainedInput& input = request.input;
  line.operand("RUN", &run);
  auto add = line.options();
  add("output,o", po::value(&output)->value_name("DIR"), "by default RUN/explained");
  add("method", po::value(&method)->default_value(method), "gradients or mutagenesis");
  add("sequences", po::value(&sequences)->value_name("FASTA"), "records as long as the window");
  add("regions", po::value(&regions)->value_name("BED"), "a window is centred on each");
  add("genome", po::value(&genome)->value_name("FASTA"), "of the regions");
  add("chrom-sizes", po::value(&sizes)->value_name("FILE"),
      "in place of --genome, for a model of tracks alone");
  add("tracks", po::value(&input.sources.tracks)->multitoken()->value_name("PATH..."),
      "the model's tracks: files, a folder or a list");
  add("data", po::value(&data)->value_name("DATA"), "by default the run's own data");
  add("split", po::value(&input.split)->default_value(input.split), "train, valid, test or all");
  add("max-windows", bounded(line, "max-windows", &input.max_windows, 1, 10'000'000),
      "draw at most this many of the split's positives");
  add("label", po::value(&request.label)->value_name("NAME"), "of a model that has several");
  add("steps", bounded(line, "steps", &request.steps, 1, 10'000), "of integrated gradients");
  add("span", bounded(line, "span", &request.span, 1, max_window),
      "bases around the site that mutagenesis changes");
  add("profile", po::value(&request.profiled)->multitoken()->value_name("NAME..."),
      "tracks that get base-by-base scores of their own");
  add("logos", bounded(line, "logos", &request.logos, 0, 100'000),
      "draw this many of the highest-scoring windows");
  add("json", po::bool_switch(&json), "print one JSON object");
  const StrandOption strands(line);
  add_compute_options(line, request.compute);
  if (!line.parse(arguments)) return;
  request.mutagenesis = method == "mutagenesis";
  if (!request.mutagenesis && method != "gradients")
    line.reject("--method is gradients or mutagenesis");
  const bool from_data = line.given("data") || line.given("split") || line.given("max-windows");
  if (!sequences.empty() + !regions.empty() + from_data > 1) {
    line.reject("take windows from one of --sequences, --regions and a data set's split");
  }
  if (!regions.empty() && genome.empty() == sizes.empty()) {
    line.reject("--regions needs one of --genome and --chrom-sizes");
  }
  for (const std::string name : {"genome", "chrom-sizes", "tracks"}) {
    if (regions.empty() && line.given(name)) line.reject("--" + name + " needs --regions");
  }
  if (line.given(request.mutagenesis ? "steps" : "span")) {
    line.reject("--steps is for --method gradients, and --span for --method mutagenesis");
  }

  const Ensemble model = strands.load(run);
  request.output = output.empty() ? fs::path(run) / "explained" : fs::path(output);
  input.sequences = sequences;
  input.regions = regions;
  input.sources.genome = genome;
  input.sources.chrom_sizes = sizes;
  if (sequences.empty() && regions.empty()) input.data = open_run_data(run, data);
  const Json summary = explain(model, request);
  log_info("explained {} windows in {}", summary["windows"].get<int>(), request.output.string());
  if (json) print_json(summary);
}

}  // namespace locusfit
