#include "train/config.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

#include <fmt/ranges.h>

#include "genome/text_file.hpp"
#include "model/plan.hpp"

namespace locusfit {
namespace {

/// Whole numbers too may be written as 1e3 or 50.0.
template <typename T>
std::optional<T> parse_number(std::string_view text, T least, T most) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool sound = error == std::errc() && end == text.data() + text.size() &&
                     value >= static_cast<double>(least) && value <= static_cast<double>(most) &&
                     (std::is_floating_point_v<T> || value == std::floor(value));
  return sound ? std::optional(static_cast<T>(value)) : std::nullopt;
}

template <typename T>
ConfigKey number(const char* name, T& field, std::type_identity_t<T> least,
                 std::type_identity_t<T> most, const char* help) {
  return {
      name, help,
      fmt::format("a {}number from {} to {}", std::is_integral_v<T> ? "whole " : "", least, most),
      [&field] { return fmt::format("{}", field); },
      [&field, least, most](const std::string& text) {
        const auto value = parse_number(text, least, most);
        field = value.value_or(field);
        return value.has_value();
      }};
}

/// Spaces separate the entries, since commas make an axis of a sweep.
ConfigKey numbers(const char* name, std::vector<int>& field, int most, const char* help) {
  return {name, help, fmt::format("whole numbers from 1 to {}, separated by spaces", most),
          [&field] { return fmt::format("{}", fmt::join(field, " ")); },
          [&field, most](const std::string& text) {
            field.clear();
            std::istringstream words(text);
            for (std::string word; words >> word;) {
              field.push_back(parse_number(word, 1, most).value_or(0));
            }
            return !field.empty() && std::ranges::count(field, 0) == 0;
          }};
}

ConfigKey choice(const char* name, std::string& field, const std::vector<std::string>& choices,
                 const char* help) {
  return {name, help, fmt::format("one of {}", fmt::join(choices, ", ")),
          [&field] { return field; },
          [&field, choices](const std::string& text) {
            const auto found = std::ranges::find(choices, lower_case(text), lower_case);
            if (found != choices.end()) field = *found;
            return found != choices.end();
          }};
}

ConfigKey flag(const char* name, bool& field, const char* help) {
  return {name, help, "true or false", [&field] { return fmt::format("{}", field); },
          [&field](const std::string& text) {
            const std::string word = lower_case(text);
            field = word == "true" || word == "yes" || word == "on" || word == "1";
            return field || word == "false" || word == "no" || word == "off" || word == "0";
          }};
}

ConfigKey path(const char* name, std::string& field, const char* help) {
  return {name, help, "a path", [&field] { return field; },
          [&field](const std::string& text) {
            field = text;
            return true;
          }};
}

std::string section_of(const std::string& key) { return key.substr(0, key.find('.')); }

[[noreturn]] void reject_key(const std::string& name, const Setting& setting,
                             const std::vector<ConfigKey>& keys) {
  std::vector<std::string> names;
  for (const ConfigKey& key : keys) {
    if (section_of(key.name) == section_of(name)) {
      names.push_back(key.name.substr(key.name.find('.') + 1));
    }
  }
  setting.reject("unknown key " + excerpt(name),
                 names.empty()
                     ? "put keys under [model], [augment] or [train]"
                     : fmt::format("[{}] has {}", section_of(name), fmt::join(names, ", ")));
}

}  // namespace

std::vector<ConfigKey> config_keys(RunConfig& config) {
  ModelSettings& model = config.model;
  Augmentation& augment = config.augment;
  ComputeSettings& compute = config.compute;
  return {
      choice("model.architecture", model.architecture, architecture_names(),
             "NlayerCNN, NlayerCNN_LSTM or NlayerCNN_Dense (N = 1 to 4), 8layerCNN, zdna-cnn, "
             "zdna-window, zdna-track or zdna"),
      numbers("model.kernels", model.kernels, 4096,
              "kernels of each convolution, as in \"36 64\"; the last entry repeats"),
      numbers("model.kernel_length", model.kernel_length, 1001, "their lengths, likewise"),
      numbers("model.strides", model.strides, 1000, "their strides, likewise"),
      number("model.conv_layers", model.conv_layers, 1, 32, "convolutions of a zdna architecture"),
      number("model.pool", model.pool, 1, Plan::max_pool, "max-pool size of a TAD architecture"),
      number("model.pool_stride", model.pool_stride, 1, Plan::max_pool, "its stride"),
      number("model.lstm_units", model.lstm_units, 1, 2048, "LSTM units in each direction"),
      number("model.lstm_layers", model.lstm_layers, 0, 16, "LSTM layers; only zdna can have 0"),
      number("model.dense_layers", model.dense_layers, 1, 16, "hidden layers of NlayerCNN_Dense"),
      number("model.dense_units", model.dense_units, 1, 8192, "their units"),
      number("model.track_channels", model.track_channels, 0, 4096,
             "channels that tracks are projected to; 0 convolves tracks as the bases are"),
      number("model.track_power", model.track_power, 0.01, 1,
             "track values are raised to this power; below 1 it evens out peak heights"),
      number("model.dropout", model.dropout, 0, 0.99, "dropout rate"),
      choice("model.init", config.init, {"torch", "glorot", "he"},
             "initial weights: torch, glorot or he"),

      number("augment.shift", augment.shift, 0, 1'000'000,
             "most bases that a window moves either way, within the data's flank"),
      flag("augment.reverse_complement", augment.reverse_complement,
           "train on both strands, and average them in predictions"),
      number("augment.track_dropout", augment.track_dropout, 0, 0.99,
             "chance that a training window lacks a track"),
      number("augment.negatives_per_positive", augment.negatives_per_positive, 0, 1e6,
             "negative windows an epoch draws for each positive; 0 takes all"),

      number("train.epochs", config.epochs, 1, 1'000'000, "most epochs"),
      number("train.patience", config.patience, 1, 1'000'000,
             "stop after this many epochs without a better one"),
      choice("train.monitor", config.monitor, {"loss", "auc", "average_precision"},
             "what makes an epoch better: validation loss, auc or average_precision"),
      number("train.batch", config.batch, 1, 1'000'000, "windows a step, over all ranks"),
      number("train.learning_rate", config.adam.learning_rate, 1e-12, 1e12, "Adam's step size"),
      number("train.weight_decay", config.adam.weight_decay, 0, 100, "decoupled, as in AdamW"),
      number("train.clip_norm", config.adam.clip_norm, 0, 1e9, "longest gradient; 0 never clips"),
      number("train.average", config.adam.average_decay, 0, 0.999999,
             "decay a step of the weights' running average, which is the model; 0 keeps none"),
      choice("train.threshold", config.threshold, {"half", "f1"},
             "call from a probability of one half, or where validation f1 is highest"),
      number("train.seed", config.seed, 0, 999'999'999'999'999, "seed of everything random"),
      path("train.start_from", config.start_from, "a run whose weights to start from"),
      choice("train.precision", compute.precision, {"auto", "fp32", "bf16"}, "auto, fp32 or bf16"),
      choice("train.device", compute.device, {"auto", "cpu", "cuda"}, "auto, cpu or cuda"),
      choice("train.engine", compute.engine, {"auto", "fused", "torch"}, "auto, fused or torch"),
      number("train.threads", compute.threads, 0, 4096,
             "threads of each rank; 0 shares out the CPUs"),
      number("train.memory_mb", config.memory_mb, 1, 10'000'000,
             "memory of each rank for training shards; larger data is streamed"),
      number("train.checkpoint_seconds", config.checkpoint_seconds, 0, 1e9,
             "time between checkpoints within an epoch"),
  };
}

RunConfig parse_config(const Settings& settings) {
  RunConfig config;
  const std::vector<ConfigKey> keys = config_keys(config);
  for (const auto& [name, setting] : settings) {
    const auto key = std::ranges::find(keys, name, &ConfigKey::name);
    if (key == keys.end()) reject_key(name, setting, keys);
    if (key->set(setting.value)) continue;
    const bool axis = setting.value.find(',') != std::string::npos;
    setting.reject(fmt::format("{} cannot be {}", name, excerpt(setting.value)),
                   "give " + key->expected + (axis ? " (only a sweep takes commas)" : ""));
  }
  return config;
}

std::map<std::string, std::string> config_values(RunConfig config) {
  std::map<std::string, std::string> values;
  for (const ConfigKey& key : config_keys(config)) values[key.name] = key.get();
  return values;
}

std::string config_to_ini(RunConfig config) {
  std::string text;
  std::string section;
  for (const ConfigKey& key : config_keys(config)) {
    if (section != section_of(key.name)) {
      section = section_of(key.name);
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", section);
    }
    text += fmt::format("{} = {}\n", key.name.substr(section.size() + 1), key.get());
  }
  return text;
}

}  // namespace locusfit
