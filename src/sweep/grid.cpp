#include "sweep/grid.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "core/error.hpp"
#include "genome/text_file.hpp"
#include "train/training_loop.hpp"

namespace locusfit {
namespace {

constexpr const char* seed_key = "train.seed";

/// Each key's distinct values.
using ValueLists = std::map<std::string, std::vector<std::string>>;
/// Some of those values. A grid may have thousands of families, so they share the lists.
using Axes = std::map<std::string, std::span<const std::string>>;

std::vector<std::string> split_axis(const std::string& key, const Setting& setting) {
  RunConfig config;
  const std::vector<ConfigKey> keys = config_keys(config);
  const auto spell = [&](std::string_view text) {
    apply_settings({{key, {std::string(text), setting.file, setting.line}}}, keys);
    return std::ranges::find(keys, key, &ConfigKey::name)->get();
  };
  std::vector<std::string> values;
  std::set<std::string> seen;
  std::istringstream list(setting.value);
  for (std::string text; std::getline(list, text, ',');) {
    if (trimmed(text).empty()) continue;
    if (!values.empty() && text.size() > 1 && text[0] == '0' && std::isdigit(text[1]) != 0) {
      setting.reject(fmt::format("{} = {} looks like one number", key, excerpt(setting.value)),
                     "write a decimal point and no thousands separator: commas part the values");
    }
    const std::string value = spell(trimmed(text));
    if (seen.insert(value).second) values.push_back(value);
    if (values.size() > max_trials) {
      setting.reject(fmt::format("{} has over {} values", key, max_trials), "give fewer");
    }
  }
  if (values.empty()) values.push_back(spell(""));
  return values;
}

double combinations(const Axes& axes) {
  double count = 1;
  for (const auto& [key, values] : axes) count *= static_cast<double>(values.size());
  return count;
}

Values combination(const Axes& axes, std::uint64_t index) {
  Values chosen;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    chosen[axis->first] = axis->second[index % axis->second.size()];
    index /= axis->second.size();
  }
  return chosen;
}

/// Parts the grid by the keys that decide which other keys have an effect.
std::vector<Axes> families_of(const ValueLists& axes) {
  Axes deciding;
  for (const char* key : {"model.architecture", "model.conv_layers", "model.lstm_layers"}) {
    if (axes.contains(key)) deciding[key] = axes.at(key);
  }
  std::vector<Axes> families;
  std::set<Values> seen;
  for (std::uint64_t index = 0; static_cast<double>(index) < combinations(deciding); ++index) {
    const Values fixed = combination(deciding, index);
    const ModelSettings model = parse_config(to_settings(fixed)).model;
    Axes family;
    Values identity;
    for (const auto& [key, values] : axes) {
      if (section_of(key) == "model" && !has_effect(model, key.substr(key.find('.') + 1))) continue;
      family[key] = values;
      if (!fixed.contains(key)) continue;
      family[key] = {std::ranges::find(values, fixed.at(key)), 1};
      identity[key] = fixed.at(key);
    }
    if (seen.insert(identity).second) families.push_back(std::move(family));
  }
  return families;
}

/// All combinations, or a sample that a larger one with the same seed includes.
std::vector<Values> choose(const std::vector<Axes>& families, const SweepRules& rules,
                           std::size_t repeats) {
  double total = 0;
  for (const Axes& family : families) total += combinations(family);
  const double wanted = rules.sample > 0 ? std::min<double>(rules.sample, total) : total;
  if (wanted * static_cast<double>(repeats) > max_trials) {
    throw Error(fmt::format("the grid has {:.0f} trials, and a sweep holds up to {}",
                            wanted * static_cast<double>(repeats), max_trials),
                "give fewer values, or draw some at random with sweep.sample");
  }
  if (total > 1e15) throw Error("the grid has over 1e15 combinations", "give fewer values");

  std::set<std::uint64_t> indices;
  const RandomKey key = RandomKey(rules.seed).at("sample");
  for (std::uint64_t draw = 0; static_cast<double>(indices.size()) < wanted; ++draw) {
    indices.insert(wanted == total ? draw : key.at(draw).below(static_cast<std::uint64_t>(total)));
  }
  std::vector<Values> chosen;
  auto family = families.begin();
  double first = 0;
  for (const std::uint64_t index : indices) {
    while (static_cast<double>(index) >= first + combinations(*family)) {
      first += combinations(*family++);
    }
    chosen.push_back(combination(*family, index - static_cast<std::uint64_t>(first)));
  }
  return chosen;
}

/// Defaults are left out, so that writing one down does not make a new trial.
std::string hash_of(const Values& values) {
  static const Values defaults = config_values({});
  RandomKey hash(0);
  for (const auto& [key, value] : values) {
    if (value != defaults.at(key)) hash = hash.at(fmt::format("{}={}\n", key, value));
  }
  return fmt::format("{:012x}", hash.bits() >> 16);
}

Plan plan_for(const Values& values, const std::optional<Schema>& schema) {
  const RunConfig config = parse_config(to_settings(values));
  return plan_model(config, schema ? *schema : paper_schema(config.model));
}

}  // namespace

std::vector<ConfigKey> sweep_keys(SweepRules& rules) {
  using namespace keys;
  return {
      choice("sweep.rank_by", rules.rank_by,
             {"auc", "average_precision", "accuracy", "mcc", "f1", "window_auc", "loss"},
             "the validation figure that ranks trials: auc, average_precision, accuracy, mcc, f1, "
             "window_auc or loss"),
      number("sweep.sample", rules.sample, 0, max_trials,
             "combinations to draw at random, each with every train.seed; 0 takes all"),
      number("sweep.seed", rules.seed, 0, 999'999'999, "seed of that draw"),
      flag("sweep.halving", rules.halving, "stop unpromising trials early, by successive halving"),
      number("sweep.first_rung", rules.first_rung, 1, 1'000'000, "epochs that every trial gets"),
      number("sweep.reduction", rules.reduction, 2, 100, "one trial in this many passes a rung"),
      number("sweep.growth", rules.growth, 2, 100,
             "each rung has this many times the last's epochs"),
      number("sweep.finalists", rules.finalists, 1, 100,
             "best settings to cross-validate and to measure on the test split"),
      number("sweep.folds", rules.folds, 0, 100, "folds of that cross-validation; 0 for none"),
      number("sweep.retries", rules.retries, 0, 100, "further tries for a trial that crashes"),
      number("sweep.lease_seconds", rules.lease_seconds, 0.5, 1e6,
             "silence after which a worker's trials are taken over"),
  };
}

Settings to_settings(const Values& values) {
  Settings settings;
  for (const auto& [key, value] : values) settings[key] = {value};
  return settings;
}

Grid expand_grid(const Settings& settings, const std::optional<Schema>& schema) {
  Grid grid;
  ValueLists axes = {{seed_key, {config_values({}).at(seed_key)}}};
  for (const auto& [key, setting] : settings) {
    if (section_of(key) == "sweep") {
      apply_settings({{key, setting}}, sweep_keys(grid.rules));
    } else if (section_of(key) == "ensemble") {
      if (setting.file.empty()) {
        setting.reject("a trial is one network, so a sweep takes no " + key,
                       "join the best trials afterwards with `locusfit ensemble`");
      }
    } else if (auto values = split_axis(key, setting); is_machine_key(key) && values.size() == 1) {
      grid.machine[key] = values.front();
    } else {
      axes[key] = std::move(values);
    }
  }
  if (grid.rules.folds == 1 || grid.rules.folds == 2) {
    settings.at("sweep.folds")
        .reject(
            "sweep.folds is too small: one fold is scored, one stops training, and others train",
            "give at least 3, or 0");
  }

  const std::vector<std::string> seeds = axes.extract(seed_key).mapped();
  std::set<bool> per_window;
  for (Values& values : choose(families_of(axes), grid.rules, seeds.size())) {
    Trial trial{.setting = hash_of(values)};
    try {
      const Plan plan = plan_for(values, schema);
      trial.cost = plan.multiply_adds();
      trial.parameters = plan.parameter_count();
      per_window.insert(plan.per_window());
    } catch (const Error& error) {
      trial.obstacle = error.what();
    }
    for (const std::string& seed : seeds) {
      values[seed_key] = seed;
      trial.id = hash_of(values);
      trial.values = values;
      grid.trials.push_back(trial);
    }
  }
  if (per_window.empty()) throw std::runtime_error(grid.trials.front().obstacle);
  if (per_window.size() > 1 && grid.rules.rank_by != "window_auc") {
    throw Error(
        "some of these models score windows and others bases, so their figures differ in kind",
        "set sweep.rank_by = window_auc, or sweep them apart");
  }
  return grid;
}

std::vector<std::string> axes_of(const std::vector<Trial>& trials) {
  std::unordered_map<std::string_view, std::string_view> first;
  std::unordered_set<std::string_view> varied;
  for (const Trial& trial : trials) {
    for (const auto& [key, value] : trial.values) {
      if (first.try_emplace(key, value).first->second != value) varied.insert(key);
    }
  }
  RunConfig config;
  std::vector<std::string> axes;
  for (const ConfigKey& key : config_keys(config)) {
    if (varied.contains(key.name)) axes.push_back(key.name);
  }
  return axes;
}

}  // namespace locusfit
