#include "cli/command_table.hpp"

#include <algorithm>

#include "sweep/grid.hpp"

namespace locusfit {

CommandHelp Command::help() const {
  CommandHelp described;
  run({.help = &described});
  return described;
}

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands = {
      {"simulate", "write a genome, labels and tracks with planted signal", simulate_command},
      {"prepare", "turn sequences, labels and tracks into a data set", prepare_command},
      {"inspect", "summarise a data set and audit it for leaks", inspect_command},
      {"train", "train a model, or resume a run", train_command},
      {"sweep", "train and rank a grid of settings, or join in", sweep_command},
      {"status", "show a sweep's progress, leaders and failures", status_command},
      {"evaluate", "measure a model, or another tool's calls, on a split", evaluate_command},
      {"predict", "score sequences or a genome", predict_command},
      {"export", "write a model as ONNX", export_command},
      {"ensemble", "join several runs into one model", ensemble_command},
      {"baseline", "fit k-mer models on the same splits", baseline_command},
      {"motifs", "turn a model's kernels into motifs, and match them", motifs_command},
      {"explain", "attribute a score to bases and tracks", explain_command},
      {"variants", "score a VCF's alleles", variants_command},
      {"select-tracks", "find the smallest set of tracks that keeps the quality",
       select_tracks_command},
      {"report", "write a run's or a sweep's HTML page", report_command},
      {"bench", "time training or prediction", bench_command},
      {"doctor", "show what this machine has, and test it", doctor_command},
  };
  return commands;
}

std::vector<std::string> first_words() {
  std::vector<std::string> names = {"--help", "--reference", "--version"};
  for (const Command& command : all_commands()) names.emplace_back(command.name);
  return names;
}

const Command* find_command(std::string_view name) {
  const auto found = std::ranges::find(all_commands(), name, &Command::name);
  return found == all_commands().end() ? nullptr : &*found;
}

std::vector<KeyHelp> all_keys() {
  RunConfig config;
  SweepRules rules;
  std::vector<KeyHelp> help;
  for (const auto& keys : {config_keys(config), sweep_keys(rules)}) {
    for (const ConfigKey& key : keys) help.push_back({key.name, key.get(), key.expected, key.help});
  }
  return help;
}

}  // namespace locusfit
