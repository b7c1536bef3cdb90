#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/sequence.hpp"

namespace locusfit {

/// The windows of one step on one rank. Never a dense one-hot or track matrix.
struct Batch {
  std::size_t size = 0;
  std::vector<Base> bases;  // [size, length]; empty without sequence.
  RunLists tracks;          // Scaled, and within [0, length). One list a window, even if empty.

  // For training. The loss is the sum over all logits of weight * cross-entropy, so the weights
  // hold the division by the global batch and the ranks' gradients simply add.
  std::vector<float> targets;               // [size, outputs, labels], in [0, 1]
  std::vector<float> weights;               // [size, outputs]
  std::vector<std::uint32_t> dropout_keys;  // [size]
};

}  // namespace locusfit
