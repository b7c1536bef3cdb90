#include "model/architectures.hpp"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

int entry(const std::vector<int>& list, int layer) {
  return list[std::min<std::size_t>(layer, list.size() - 1)];
}

Layer convolution(const ModelSettings& settings, int index) {
  return {.width = entry(settings.kernels, index),
          .length = entry(settings.kernel_length, index),
          .stride = entry(settings.strides, index),
          .activation = {.relu = true},
          .track_channels = index == 0 ? settings.track_channels : 0};
}

void add_lstms(const ModelSettings& settings, int count, ModelSpec& model) {
  model.layers.insert(model.layers.end(), count,
                      {.kind = LayerKind::BiLstm, .width = settings.lstm_units});
}

/// The maximum has a stage of its own, whose stretches are single steps. Overlapping windows can
/// then still share the layers before it.
void add_head(const ModelSettings& settings, ModelSpec& model) {
  if (settings.head == "mean") model.layers.push_back({.kind = LayerKind::Mean, .width = 1});
  if (settings.head != "max") return;
  const float dropout = std::exchange(model.layers.back().activation.dropout, 0);
  model.layers.push_back({.kind = LayerKind::Mean,
                          .width = model.input.length,
                          .activation = {.pool = 0, .dropout = dropout}});
}

void build_tad(const ModelSettings& settings, ModelSpec& model) {
  const std::string& name = settings.architecture;
  const int depth = name[0] - '0';
  const auto dropout = static_cast<float>(settings.dropout);
  for (int index = 0; index < depth; ++index) {
    Layer& layer = model.layers.emplace_back(convolution(settings, index));
    if (depth != 8) {
      layer.activation = {settings.pool, settings.pool_stride, true, dropout};
    } else if (index == 2 || index == 5 || index == 7) {
      layer.activation = {settings.pool, settings.pool_stride, true};
    }
  }
  if (settings.kmer > 0) {
    if (!model.input.has_sequence) {
      throw Error("a k-mer embedding reads sequence, but the data has none", "set model.kmer to 0");
    }
    model.input.tracks = 0;
    model.layers[0].kind = LayerKind::Embedding;
    model.layers[0].length = settings.kmer;
    model.layers[0].activation.relu = false;  // A table can hold any function of a word as it is.
  }
  if (settings.segments > 0) {
    model.layers.insert(model.layers.begin() + 1,
                        {.kind = LayerKind::Mean, .width = settings.segments});
  }
  if (name.ends_with("_LSTM")) add_lstms(settings, std::max(settings.lstm_layers, 1), model);
  add_head(settings, model);
  if (name.ends_with("_Dense")) {
    model.layers.insert(model.layers.end(), settings.dense_layers,
                        {.kind = LayerKind::Dense,
                         .width = settings.dense_units,
                         .activation = {.relu = true, .dropout = dropout}});
  }
  model.layers.push_back({.kind = LayerKind::Dense, .width = model.labels});
}

/// Adds padded convolutions, whose step t is centred on base t * stride. Returns that stride.
int add_centred_convolutions(const ModelSettings& settings, ModelSpec& model) {
  long stride = 1;
  for (int index = 0; index < settings.conv_layers; ++index) {
    Layer& layer = model.layers.emplace_back(convolution(settings, index));
    if (layer.length % 2 == 0) {
      throw Error(fmt::format("{} centres its kernels, which a length of {} does not allow",
                              settings.architecture, layer.length),
                  "set model.kernel_length to an odd number");
    }
    layer.padding = layer.length / 2;
    stride *= layer.stride;
    if (stride > model.input.length) {
      throw Error("the strides multiply to more than the window", "lower model.strides");
    }
  }
  return static_cast<int>(stride);
}

void build_zdna(const ModelSettings& settings, ModelSpec& model) {
  const std::string& name = settings.architecture;
  const int stride = add_centred_convolutions(settings, model);
  model.target_width = model.layers.back().length;
  model.resolution = Resolution::Step;
  if (name == "zdna-cnn") {  // The last convolution is the output.
    model.link = Link::SigmoidPair;
    model.layers.back().width = 2 * model.labels;
    model.layers.back().activation = {};
    model.layers.back().track_channels = 0;
    return;
  }
  add_lstms(settings, std::max(settings.lstm_layers, name == "zdna" ? 0 : 1), model);
  model.layers.back().activation.dropout = static_cast<float>(settings.dropout);
  if (name == "zdna") {
    model.resolution = Resolution::Nucleotide;
    model.target_width = 1;
    model.layers.push_back({.width = stride * model.labels});
    return;
  }
  if (name == "zdna-window") {
    model.resolution = Resolution::Window;
    model.layers.back().kind = LayerKind::BiLstmEnds;
  }
  model.link = Link::Softmax;
  model.layers.push_back({.width = 2 * model.labels});
}

}  // namespace

const std::vector<std::string>& architecture_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const char* tail : {"", "_LSTM", "_Dense"}) {
      for (int depth = 1; depth <= 4; ++depth)
        all.push_back(fmt::format("{}layerCNN{}", depth, tail));
    }
    all.insert(all.end(), {"8layerCNN", "zdna-cnn", "zdna-window", "zdna-track", "zdna"});
    return all;
  }();
  return names;
}

bool is_for_tiles(const ModelSettings& settings) {
  return settings.architecture.starts_with("zdna");
}

bool embeds_words(const ModelSettings& settings) {
  return settings.kmer > 0 && !is_for_tiles(settings);
}

bool has_effect(const ModelSettings& settings, std::string_view field) {
  const std::string& name = settings.architecture;
  const bool zdna = is_for_tiles(settings);
  const bool recurrent = name.ends_with("_LSTM") || (zdna && name != "zdna-cnn");
  if (field == "conv_layers") return zdna;
  if (field == "pool" || field == "pool_stride") return !zdna;
  if (field == "kmer" || field == "segments" || field == "head") return !zdna;
  if (field == "lstm_layers") return recurrent;
  if (field == "lstm_units") return recurrent && (name != "zdna" || settings.lstm_layers > 0);
  if (field == "dense_layers" || field == "dense_units") return name.ends_with("_Dense");
  if (field == "dropout") return name != "8layerCNN" && name != "zdna-cnn";
  if (field == "kernels" || field == "track_channels") {
    return name != "zdna-cnn" || settings.conv_layers > 1;
  }
  return true;
}

ModelSpec build_model(const ModelSettings& settings, const InputShape& input, int labels) {
  if (std::ranges::count(architecture_names(), settings.architecture) == 0) {
    throw Error(fmt::format("unknown architecture '{}'", settings.architecture),
                fmt::format("choose one of {}", fmt::join(architecture_names(), ", ")));
  }
  ModelSpec model{
      .input = input, .labels = labels, .track_power = static_cast<float>(settings.track_power)};
  if (is_for_tiles(settings)) {
    build_zdna(settings, model);
  } else {
    build_tad(settings, model);
  }
  return model;
}

}  // namespace locusfit
