#include "data_prep/simulate.hpp"

#include "cli/command_line.hpp"
#include "comm/world.hpp"
#include "core/log.hpp"

namespace locusfit {

void simulate_command(const Arguments& arguments) {
  SimulateConfig config;
  CommandLine line("simulate -o DIR [OPTIONS]",
                   "Writes a genome, domain boundaries, sites and tracks with planted signal.",
                   "locusfit simulate -o sim --seed 7");
  auto add = line.options();
  add("output,o", po::value(&config.output)->value_name("DIR")->required(), "a new folder");
  add("seed", po::value(&config.seed)->default_value(config.seed), "of all random choices");
  add("chromosomes", po::value(&config.chromosomes)->default_value(config.chromosomes),
      "how many chromosomes");
  add("length", po::value(&config.length)->default_value(config.length),
      "bases in each chromosome");
  add("tracks", po::value(&config.tracks)->default_value(config.tracks),
      "how many tracks; all but two are noise");
  add("threads", po::value(&config.threads)->default_value(config.threads), "0 uses every core");
  if (!line.parse(arguments)) return;
  World::launched().on_root([&] { simulate(config); });
  log_info("Wrote {}; its truth.json says what was planted.", config.output);
}

}  // namespace locusfit
