#include "data_prep/prepare.hpp"

#include <map>
#include <sstream>

#include <nlohmann/json.hpp>

#include "cli/command_line.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "data_prep/summary.hpp"

namespace locusfit {
namespace {

using Words = std::vector<std::string>;

auto* file(std::string& target) { return po::value(&target)->value_name("FILE"); }
auto* files(Words& target) { return po::value(&target)->value_name("PATH...")->multitoken(); }

template <typename T>
auto* number(T& target) {
  return po::value(&target)->value_name("N")->default_value(target);
}

/// Takes "a,b", "a, b" and "a b" alike.
auto* chromosomes(Words& target) {
  return po::value<Words>()->value_name("A,B")->multitoken()->notifier([&](const Words& words) {
    for (const std::string& word : words) {
      std::istringstream list(word);
      for (std::string name; std::getline(list, name, ',');) {
        if (!trimmed(name).empty()) target.emplace_back(trimmed(name));
      }
    }
    if (target.empty()) throw po::error("a list of chromosomes is empty");
  });
}

po::options_description input_options(PrepareConfig& config) {
  po::options_description group("Inputs, plain or gzipped", 100, 58);
  auto add = group.add_options();
  add("genome", file(config.genome), "FASTA");
  add("chrom-sizes", file(config.chrom_sizes), "in place of --genome, to use tracks alone");
  add("positives", file(config.positives), "BED sites; without a genome, FASTA windows");
  add("negatives", file(config.negatives), "likewise; drawn from the genome if not given");
  add("domains", file(config.domains), "BED domains, whose edges are the positives");
  add("labels", files(config.labels), "BED sites to find base by base, one file a label");
  add("tracks", files(config.tracks),
      "bigWig, bedGraph, BED, narrowPeak or broadPeak files, folders of them, or lists of "
      "paths; a list of names picks among the others");
  add("blacklist", file(config.blacklist), "BED regions to leave out");
  return group;
}

po::options_description window_options(PrepareConfig& config) {
  po::options_description group("Windows", 100, 58);
  auto add = group.add_options();
  add("window", po::value(&config.window)->value_name("N"),
      "bases around each site (1000); FASTA records are cropped or padded to it");
  add("tile", po::value(&config.window)->value_name("N"), "bases in a tile, with --labels (5000)");
  add("flank", number(config.flank), "bases kept on either side: the furthest shift in training");
  add("negative-ratio", number(config.negative_ratio), "negatives to draw for each positive");
  add("no-gc-match", "draw negatives without regard to GC content");
  return group;
}

po::options_description split_options(PrepareConfig& config, std::string& method) {
  po::options_description group("Splits", 100, 58);
  auto add = group.add_options();
  add("split", po::value(&method)->value_name("HOW")->default_value("blocks"),
      "blocks (of the genome, 80:10:10), random (80:10:10) or stratified (70:10:20)");
  add("block", number(config.split.block), "bases in a block; 0 suits it to the genome");
  add("test-chroms", chromosomes(config.split.test_chromosomes), "chromosomes to test on");
  add("valid-chroms", chromosomes(config.split.valid_chromosomes), "chromosomes to validate on");
  add("exclude-chroms", chromosomes(config.excluded_chromosomes), "chromosomes to leave out");
  add("folds", po::value(&config.split.folds)->value_name("K"), "deal the windows into K parts");
  add("fold", po::value(&config.split.fold)->value_name("I"), "and test on part I, from 0 to K-1");
  return group;
}

}  // namespace

void prepare_command(const Arguments& arguments) {
  PrepareConfig config;
  std::string method;
  CommandLine line(
      "prepare -o DATA INPUTS [OPTIONS]",
      "Turns sequences, labels and tracks into a data set whose splits do not leak.",
      "locusfit prepare -o data --positives pos.fa --negatives neg.fa\n"
      "  locusfit prepare -o data --genome dm3.fa.gz --domains tads.bed --test-chroms chr2R\n"
      "  locusfit prepare -o data --genome hg19.fa.gz --labels zdna.bed --tracks tracks/");
  auto add = line.options();
  add("output,o", po::value(&config.output)->value_name("DATA")->required(), "a new folder");
  add("seed", number(config.seed), "of the split and the negatives");
  add("shard-mb", number(config.shard_megabytes), "megabytes in a shard, roughly");
  add("threads", number(config.threads), "for each rank; 0 uses every core");
  add("json", "print the summary as one JSON object");
  line.add_group(input_options(config));
  line.add_group(window_options(config));
  line.add_group(split_options(config, method));
  if (!line.parse(arguments)) return;

  const std::map<std::string, SplitMethod> methods = {{"blocks", SplitMethod::Blocks},
                                                      {"random", SplitMethod::Random},
                                                      {"stratified", SplitMethod::Stratified}};
  if (!methods.contains(method)) line.reject("--split is blocks, random or stratified");
  if (line.given("window") && line.given("tile")) line.reject("give --window or --tile, not both");
  if (line.given("tile") && config.labels.empty()) line.reject("--tile goes with --labels");
  if ((line.given("window") || line.given("tile")) && config.window == 0) {
    line.reject("a window or tile cannot have 0 bases");
  }
  if (line.given("folds") != line.given("fold")) line.reject("--folds and --fold go together");
  const bool draws = config.labels.empty() && config.negatives.empty();
  if (!draws && (line.given("negative-ratio") || line.given("no-gc-match"))) {
    line.reject("--negative-ratio and --no-gc-match do not go with --negatives or --labels");
  }
  config.split.method = methods.at(method);
  config.match_gc = !line.given("no-gc-match");
  validate(config);

  const World& world = World::launched();
  const Stopwatch clock;
  prepare(config, world);
  if (!world.is_root()) return;
  const Dataset data(config.output);
  log_info("{}\nWrote {} in {}.", describe(data.manifest()), config.output,
           format_duration(clock.seconds()));
  if (line.given("json")) print_json(summary_json(data.manifest()));
}

}  // namespace locusfit
