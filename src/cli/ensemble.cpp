#include "train/ensemble.hpp"

#include <nlohmann/json.hpp>

#include "cli/model_options.hpp"
#include "core/log.hpp"
#include "sweep/best_runs.hpp"

namespace locusfit {

void ensemble_command(const Arguments& arguments) {
  CommandLine line("ensemble RUN|SWEEP... -o ENSEMBLE [--best N]",
                   "Joins runs, or a sweep's best trials, into one model that averages their\n"
                   "logits. Use its folder wherever a run's is asked for.",
                   "locusfit ensemble seed1 seed2 seed3 -o joined\n"
                   "  locusfit ensemble sweep --best 5 -o joined");
  std::vector<std::string> sources;
  std::string output;
  std::string data;
  int best = 5;
  ComputeSettings compute;
  line.operands("RUN", &sources);
  auto add = line.options();
  add("output,o", po::value(&output)->required()->value_name("ENSEMBLE"), "a new folder");
  add("best", po::value(&best)->default_value(best)->value_name("N"),
      "trials to take from each sweep, in the order of its ranking");
  add("data", po::value(&data)->value_name("DATA"),
      "whose validation split sets the threshold; by default the runs' own data");
  add("json", "print the validation metrics of the ensemble and of each network");
  add_compute_options(line, compute);
  if (!line.parse(arguments)) return;
  if (best < 1) line.reject("--best is at least 1");

  std::vector<fs::path> runs;
  for (const fs::path source : sources) {
    std::ranges::copy(is_sweep(source) ? best_runs(source, best) : std::vector{source},
                      std::back_inserter(runs));
  }
  const World& world = World::launched();
  const Json summary = join_runs(runs, data, output, compute, world);
  for (const Json& member : summary["members"]) {
    log_info("validation auc {:.4f}  {}", member["valid"]["auc"].get<double>(),
             member["run"].get<std::string>());
  }
  log_info("validation auc {:.4f}  all {} networks, in {}", summary["valid"]["auc"].get<double>(),
           summary["members"].size(), output);
  if (line.given("json") && world.is_root()) print_json(summary);
}

}  // namespace locusfit
