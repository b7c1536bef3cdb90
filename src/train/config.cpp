#include "train/config.hpp"

#include "model/plan.hpp"
#include "store/model_file.hpp"

namespace locusfit {

std::vector<ConfigKey> config_keys(RunConfig& config) {
  using namespace keys;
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
      number("model.kmer", model.kmer, 0, Plan::max_word,
             "embed words of this length in place of the first convolution; 0 does not"),
      number("model.segments", model.segments, 0, 100'000,
             "average the first layer's steps over this many stretches; 0 does not"),
      choice("model.head", model.head, {"flatten", "mean", "max"},
             "the dense layers read all the last steps (flatten), their mean or their max"),
      path("model.tracks", config.tracks,
           "a list of the tracks to read; by default all the data's"),
      number("model.track_channels", model.track_channels, 0, 4096,
             "channels that tracks are projected to; 0 convolves tracks as the bases are"),
      number("model.track_power", model.track_power, 0.01, 1,
             "track values are raised to this power; below 1 it evens out peak heights"),
      number("model.dropout", model.dropout, 0, 0.99, "dropout rate"),
      flag("model.tile_head", config.tile_head,
           "let a tile's track peaks count towards a per-base model's score for it"),
      choice("model.init", config.init, {"torch", "glorot", "he", "kmers"},
             "initial weights: torch, glorot, he, or kmers for kernels set to telling 6-mers"),

      number("augment.shift", augment.shift, 0, 1'000'000,
             "most bases that a window moves either way, within the data's flank"),
      flag("augment.reverse_complement", augment.reverse_complement,
           "train on both strands, and average them in predictions"),
      number("augment.mutation", augment.mutation, 0, 1,
             "random bases to write into a training window, as a share of its length"),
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
      number("train.stall_seconds", config.stall_seconds, 0, 1e9,
             "end the job if a step or a save takes this long; 0 never does"),

      number("ensemble.seeds", config.seeds, 1, Ensemble::max_members,
             "train each network from this many seeds, and average them all"),
      words("ensemble.with", config.partners, "further configs whose networks join this one's"),
  };
}

bool is_machine_key(const std::string& name) {
  return name == "train.threads" || name == "train.checkpoint_seconds" ||
         name == "train.stall_seconds";
}

RunConfig parse_config(const Settings& settings) {
  RunConfig config;
  apply_settings(settings, config_keys(config));
  return config;
}

std::map<std::string, std::string> config_values(RunConfig config) {
  std::map<std::string, std::string> values;
  for (const ConfigKey& key : config_keys(config)) values[key.name] = key.get();
  return values;
}

std::string config_to_ini(const std::map<std::string, std::string>& values) {
  RunConfig config;
  std::string text;
  std::string section;
  for (const ConfigKey& key : config_keys(config)) {
    if (section != section_of(key.name)) {
      section = section_of(key.name);
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", section);
    }
    text += fmt::format("{} = {}\n", key.name.substr(section.size() + 1), values.at(key.name));
  }
  return text;
}

}  // namespace locusfit
