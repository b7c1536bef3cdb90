#pragma once

#include <vector>

namespace locusfit {

enum class LayerKind {
  Conv,       // As the first layer, it reads the bases and the tracks.
  Embedding,  // The other first layer: a learnt row for each word of `length` bases.
  Mean,       // No weights: each channel's mean over each of `width` equal stretches.
  Dense,      // Flattens all steps into one.
  BiLstm,     // Both directions' hidden states at every step.
  BiLstmEnds  // Both directions' last cell states, as one step.
};

/// What follows a layer's weights, in this order: max-pool, ReLU, dropout.
struct Activation {
  int pool = 1;  // 0 takes all the steps.
  int pool_stride = 1;
  bool relu = false;
  float dropout = 0;

  bool operator==(const Activation&) const = default;
};

struct Layer {
  LayerKind kind = LayerKind::Conv;
  int width = 0;  // Kernels, dense units, or LSTM units in each direction.
  int length = 1;
  int stride = 1;
  int padding = 0;  // Zero steps on either side.
  Activation activation;
  /// First layer only. With 0, tracks are further input channels of the convolution. Otherwise
  /// they get this many output channels of their own, from the value under the kernel's centre.
  int track_channels = 0;

  bool operator==(const Layer&) const = default;
};

/// How the last layer's channels give one label's probability.
enum class Link {
  Sigmoid,     // One channel.
  Softmax,     // Two channels, the second for "positive".
  SigmoidPair  // Two channels, each trained for its class; the second is the probability.
};

/// What one output is about.
enum class Resolution {
  Window,     // The whole window.
  Step,       // A stretch of bases around one step of the last layer.
  Nucleotide  // One base: each step of the last layer has channels for all the bases it advances.
};

struct InputShape {
  int length = 0;
  bool has_sequence = true;
  int tracks = 0;

  bool operator==(const InputShape&) const = default;
};

/// A network as data. Engines, export and checkpoints all read this, through a Plan.
struct ModelSpec {
  InputShape input;
  std::vector<Layer> layers;
  int labels = 1;
  Link link = Link::Sigmoid;
  Resolution resolution = Resolution::Window;
  int target_width = 1;   // Bases whose mean label is an output's target, unless per window.
  float track_power = 1;  // A scaled track value's magnitude is raised to this power.

  bool operator==(const ModelSpec&) const = default;
};

constexpr int channels_per_label(Link link) { return link == Link::Sigmoid ? 1 : 2; }

}  // namespace locusfit
