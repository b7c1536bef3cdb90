#include <nlohmann/json.hpp>

#include "cli/model_options.hpp"
#include "comm/watchdog.hpp"
#include "train/ensemble.hpp"
#include "train/stop_signals.hpp"
#include "train/trainer.hpp"

namespace locusfit {

void train_command(const Arguments& arguments) {
  CommandLine line("train -c CONFIG --data DATA -o RUN [--section.key=value ...]",
                   "Trains a model and keeps its best epoch. Runs under mpirun too. The same\n"
                   "command resumes a stopped run; more epochs continue a finished one.",
                   "mpirun -n 4 locusfit train -c tad-paper --data data -o run --train.seed=2");
  std::string data;
  std::string output;
  bool json = false;
  auto add = line.options();
  add("data", po::value(&data)->required()->value_name("DATA"), "a folder from `prepare`");
  add("output,o", po::value(&output)->required()->value_name("RUN"), "the run's folder");
  add("json", po::bool_switch(&json), "print the best epoch's validation metrics");
  const ConfigOptions options(line);
  if (!line.parse(arguments)) return;

  catch_stop_signals();
  const RunConfig config = parse_config(options.settings());
  const auto windows = TrainingData::open(Dataset(data), config.shard_bytes());
  const World& world = World::launched();
  const Watchdog watchdog(world.name(), config.stall_seconds);
  if (config.is_ensemble()) {
    const Json summary = train_ensemble(config, windows, output, world);
    log_info("kept {} networks (together, validation auc {:.4f}) in {}", summary["members"].size(),
             summary["valid"]["auc"].get<double>(), output);
    if (json && world.is_root()) print_json(summary);
    return;
  }
  Trainer trainer(config, windows, output, world);
  trainer.run();
  const Progress& progress = trainer.progress();
  log_info("kept epoch {} of {} (validation auc {:.4f}) in {}", progress.best_epoch,
           progress.finished_epochs(), progress.best().valid.auc, output);
  if (json && world.is_root()) print_json(summarise(progress));
}

}  // namespace locusfit
