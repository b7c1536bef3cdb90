#include "infer/predict.hpp"

#include <cmath>

#include "cli/model_options.hpp"

namespace locusfit {

void predict_command(const Arguments& arguments) {
  CommandLine line("predict RUN --sequences FASTA | --genome FASTA [--tracks ...] -o FILE",
                   "Scores FASTA records into a table, or a genome into bigWig, bedGraph or BED\n"
                   "calls. Runs under mpirun too.",
                   "locusfit predict run --sequences windows.fa -o scores.tsv\n"
                   "  locusfit predict run --genome genome.fa.gz --tracks tracks -o scores.bw");
  std::string run;
  std::string sequences;
  std::string genome;
  std::string sizes;
  std::string regions;
  std::string output;
  GenomeScan scan;
  ComputeSettings compute;
  line.operand("RUN", &run);
  auto add = line.options();
  add("sequences", po::value(&sequences)->value_name("FASTA"), "records as long as the window");
  add("genome", po::value(&genome)->value_name("FASTA"), "a genome to scan");
  add("chrom-sizes", po::value(&sizes)->value_name("FILE"),
      "in place of --genome, for a model of tracks alone");
  add("tracks", po::value(&scan.sources.tracks)->multitoken()->value_name("PATH..."),
      "the model's tracks: files, a folder or a list");
  add("regions", po::value(&regions)->value_name("BED"), "scan only these");
  add("step", po::value(&scan.step)->value_name("N"),
      "bases between a window model's windows; by default a 25th of a window, or one tile");
  add("per-tile", po::bool_switch(&scan.per_tile), "one score a tile from a per-base model");
  add("min-score", po::value(&scan.min_score)->value_name("P"), "leave out lower scores");
  add("output,o", po::value(&output)->value_name("FILE"),
      "the table (by default standard output), or a .bw, .bedGraph or .bed file");
  const StrandOption strands(line);
  add_compute_options(line, compute);
  if (!line.parse(arguments)) return;
  if (!sequences.empty() + !genome.empty() + !sizes.empty() != 1) {
    line.reject("give one of --sequences, --genome and --chrom-sizes");
  }
  for (const std::string name : {"tracks", "regions", "step", "per-tile", "min-score"}) {
    if (!sequences.empty() && line.given(name)) line.reject("--" + name + " needs --genome");
  }
  if (sequences.empty() && output.empty()) line.reject("-o is missing");
  if (line.given("step") && scan.step < 1) line.reject("--step must be at least 1");
  if (std::isnan(scan.min_score) || scan.min_score < 0 || scan.min_score > 1) {
    line.reject("--min-score is from 0 to 1");
  }
  for (const std::string& input : {sequences, genome, sizes, regions}) {
    std::error_code missing;
    if (fs::equivalent(input, output, missing)) line.reject("-o names one of the inputs");
  }

  const Ensemble model = strands.load(run);
  if (!sequences.empty()) {
    return predict_sequences(model, sequences, output, compute, World::launched());
  }
  scan.sources.genome = genome;
  scan.sources.chrom_sizes = sizes;
  scan.regions = regions;
  scan.output = output;
  predict_genome(model, scan, compute, World::launched());
}

}  // namespace locusfit
