#pragma once

#include <string>
#include <vector>

#include "data/loader.hpp"
#include "infer/compute.hpp"
#include "model/architectures.hpp"
#include "train/config_key.hpp"

namespace locusfit {

/// Everything that a config sets. `config_keys` describes the fields.
struct RunConfig {
  ModelSettings model;
  std::string tracks;  // The path of a list of names.
  std::string init = "torch";
  bool tile_head = false;
  Augmentation augment;
  ComputeSettings compute;
  AdamSettings adam;
  int epochs = 150;
  int patience = 5;
  int batch = 50;
  std::int64_t seed = 1;
  std::string monitor = "loss";
  std::string threshold = "half";
  std::string start_from;
  int memory_mb = 1024;
  double checkpoint_seconds = 300;
  double stall_seconds = 900;
  int seeds = 1;
  std::vector<std::string> partners;  // Further configs, whose networks join this one's.

  [[nodiscard]] bool is_ensemble() const { return seeds > 1 || !partners.empty(); }
  /// What the training shards may take when cached, or one pool of them when streamed.
  [[nodiscard]] std::int64_t shard_bytes() const { return std::int64_t{memory_mb} << 19; }
};

/// All keys in the order of their sections, bound to the fields of `config`.
std::vector<ConfigKey> config_keys(RunConfig& config);

/// Whether the key belongs to the machine, not to the model, and so may change on resuming.
bool is_machine_key(const std::string& name);

/// The defaults, changed by `settings`. Refuses unknown keys and values out of range.
RunConfig parse_config(const Settings& settings);

/// Every key's value, in one spelling: equal configs give equal maps.
std::map<std::string, std::string> config_values(RunConfig config);

/// Those values as an INI file.
std::string config_to_ini(const std::map<std::string, std::string>& values);

}  // namespace locusfit
