#pragma once

#include <string>

#include "cli/command_line.hpp"
#include "infer/compute.hpp"
#include "store/model_file.hpp"
#include "train/config.hpp"

namespace locusfit {

/// -c CONFIG and one --section.key option for each config key.
class ConfigOptions {
 public:
  explicit ConfigOptions(CommandLine& line, std::vector<ConfigKey> further_keys = {});
  ConfigOptions(const ConfigOptions&) = delete;
  ConfigOptions& operator=(const ConfigOptions&) = delete;

  /// After parsing: the config's settings, overridden by the command line's.
  [[nodiscard]] Settings settings() const;

 private:
  std::string config_;
  Settings overrides_;
};

/// --precision, --device, --engine and --threads, checked as the config keys of those names are.
void add_compute_options(CommandLine& line, ComputeSettings& compute);

/// --strands, which overrides whether a model averages both.
class StrandOption {
 public:
  explicit StrandOption(CommandLine& line);
  StrandOption(const StrandOption&) = delete;
  StrandOption& operator=(const StrandOption&) = delete;

  [[nodiscard]] Ensemble load(const fs::path& run) const;

 private:
  std::string strands_;
};

}  // namespace locusfit
