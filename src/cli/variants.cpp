#include "interpret/variants.hpp"

#include <nlohmann/json.hpp>

#include "cli/bounded.hpp"
#include "cli/model_options.hpp"
#include "core/log.hpp"
#include "genome/text_file.hpp"

namespace locusfit {

void variants_command(const Arguments& arguments) {
  CommandLine line(
      "variants RUN --vcf FILE --genome FASTA [--tracks ...] [-o FILE]",
      "Scores the reference and each alternative allele of a VCF or BCF file's sites.\n"
      "Runs under mpirun too.",
      "locusfit variants run --vcf calls.vcf.gz --genome genome.fa.gz -o scores.tsv");
  std::string run;
  std::string vcf;
  std::string genome;
  std::string output;
  bool json = false;
  VariantScan scan;
  ComputeSettings compute;
  line.operand("RUN", &run);
  auto add = line.options();
  add("vcf", po::value(&vcf)->required()->value_name("FILE"), "a .vcf, .vcf.gz or .bcf file");
  add("genome", po::value(&genome)->required()->value_name("FASTA"), "that they were called on");
  add("tracks", po::value(&scan.sources.tracks)->multitoken()->value_name("PATH..."),
      "the model's tracks: files, a folder or a list");
  add("output,o", po::value(&output)->value_name("FILE"),
      "the table (by default standard output), or a .vcf or .vcf.gz file");
  add("shifts", bounded(line, "shifts", &scan.shifts, 1, 1000),
      "average this many windows, a base apart");
  add("reach", bounded(line, "reach", &scan.reach, 0, max_window),
      "a per-base model's score takes in this many bases on either side");
  add("json", po::bool_switch(&json), "print how many alleles had each status; needs -o");
  const StrandOption strands(line);
  add_compute_options(line, compute);
  if (!line.parse(arguments)) return;
  if (json && output.empty()) line.reject("--json needs -o for the scores");
  if (format_extension(output) == ".bcf") line.reject("-o is a table, a .vcf or a .vcf.gz file");
  std::vector<std::string> inputs = {vcf, genome, model_path(run)};
  inputs.insert(inputs.end(), scan.sources.tracks.begin(), scan.sources.tracks.end());
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(input, output, missing)) line.reject("-o names one of the inputs");
  }

  scan.vcf = vcf;
  scan.sources.genome = genome;
  scan.output = output;
  const World& world = World::launched();
  const Json counts = score_variants(strands.load(run), scan, compute, world);
  log_info("scored {} alleles", counts["scored"].get<std::int64_t>());
  if (json && world.is_root()) print_json(counts);
}

}  // namespace locusfit
