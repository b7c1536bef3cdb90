#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/spec.hpp"

namespace locusfit {

/// The [model] section of a config. A list has one entry for each convolution; its last repeats.
struct ModelSettings {
  std::string architecture = "3layerCNN_LSTM";
  std::vector<int> kernels = {64};
  std::vector<int> kernel_length = {9};
  std::vector<int> strides = {1};
  int conv_layers = 2;  // Z-DNA architectures; a TAD architecture's name gives its own.
  int pool = 5;
  int pool_stride = 2;
  int lstm_units = 40;
  int lstm_layers = 1;
  int dense_layers = 1;
  int dense_units = 100;
  int track_channels = 0;
  double track_power = 1;
  double dropout = 0.3;
  int kmer = 0;      // If positive, the first layer embeds words of this length.
  int segments = 0;  // If positive, the first layer's steps are averaged over this many stretches.
  std::string head = "flatten";  // Or "mean" or "max": how the last steps reach the dense layers.
};

/// The 13 of the TAD paper, the 3 of the Z-DNA paper, and `zdna`.
const std::vector<std::string>& architecture_names();

/// Whether the architecture is one for tiles, with padded convolutions, rather than for windows.
bool is_for_tiles(const ModelSettings& settings);

/// Whether the first layer is a k-mer embedding, which reads bases and no tracks.
bool embeds_words(const ModelSettings& settings);

/// Whether a field of ModelSettings, by its name, has any effect with the other settings given.
bool has_effect(const ModelSettings& settings, std::string_view field);

ModelSpec build_model(const ModelSettings& settings, const InputShape& input, int labels);

}  // namespace locusfit
