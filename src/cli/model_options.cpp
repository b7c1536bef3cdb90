#include "cli/model_options.hpp"

#include <fmt/ranges.h>

namespace locusfit {

ConfigOptions::ConfigOptions(CommandLine& line, std::vector<ConfigKey> further_keys) {
  const auto help =
      fmt::format("an INI file, or one of {}", fmt::join(shipped_config_names(), ", "));
  line.options()("config,c", po::value(&config_)->required()->value_name("CONFIG"), help.c_str());
  po::options_description group("Settings, which override the config's", 100, 58);
  RunConfig defaults;
  std::ranges::move(config_keys(defaults), std::back_inserter(further_keys));
  for (const ConfigKey& key : further_keys) {
    const auto note = [this, name = key.name](const std::string& text) {
      overrides_[name] = {text};
    };
    group.add_options()(key.name.c_str(), po::value<std::string>()->notifier(note)->value_name("X"),
                        key.help.c_str());
  }
  line.add_group(group);
}

Settings ConfigOptions::settings() const {
  Settings settings = overrides_;
  settings.merge(read_settings(config_));
  return settings;
}

void add_compute_options(CommandLine& line, ComputeSettings& compute) {
  const auto add = [&]<typename T>(const char* name, T ComputeSettings::* field, const char* help) {
    const auto set = [&compute, name, field](const std::string& text) {
      compute.*field = parse_config({{std::string("train.") + name, {text}}}).compute.*field;
    };
    line.options()(name, po::value<std::string>()->notifier(set)->value_name("X"), help);
  };
  add("precision", &ComputeSettings::precision, "auto, fp32 or bf16");
  add("device", &ComputeSettings::device, "auto, cpu or cuda");
  add("engine", &ComputeSettings::engine, "auto, fused or torch");
  add("threads", &ComputeSettings::threads, "threads of each rank; by default its share of CPUs");
}

StrandOption::StrandOption(CommandLine& line) {
  const auto check = [&line](const std::string& text) {
    if (text != "forward" && text != "both") line.reject("--strands is forward or both");
  };
  line.options()("strands", po::value(&strands_)->notifier(check)->value_name("X"),
                 "forward, or both to average them; by default those that it was trained on");
}

Ensemble StrandOption::load(const fs::path& run) const {
  Ensemble model = load_ensemble(run);
  for (SavedModel& member : model.members) {
    if (!strands_.empty()) member.both_strands = strands_ == "both";
  }
  return model;
}

}  // namespace locusfit
