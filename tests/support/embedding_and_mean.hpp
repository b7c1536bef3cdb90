#pragma once

#include <array>

#include "engine/random_case.hpp"

namespace locusfit {

/// Window models with an embedding, means or both, next to each other kind of layer.
inline std::vector<ModelSpec> models_with_embedding_and_mean(RandomCase& random) {
  std::vector<ModelSpec> models;
  for (const char* architecture : {"1layerCNN", "2layerCNN", "1layerCNN_LSTM", "2layerCNN_Dense"}) {
    for (const int kmer : {0, random.between(1, 6)}) {
      const ModelSettings settings{
          .architecture = architecture,
          .kernels = {random.between(1, 37), random.between(3, 20)},
          .kernel_length = {random.between(1, 7)},
          .strides = {random.between(1, 2), 1},
          .pool = random.between(1, 3),
          .pool_stride = random.between(1, 2),
          .lstm_units = random.between(1, 20),
          .track_channels = random.between(0, 5),
          .kmer = kmer,
          .segments = models.size() % 4 == 2 ? 0 : random.between(9, 15),
          .head = std::array{"mean", "flatten", "max"}.at(models.size() % 3)};
      models.push_back(build_model(settings, {random.between(90, 150), true, kmer > 0 ? 0 : 2}, 2));
    }
  }
  return models;
}

}  // namespace locusfit
