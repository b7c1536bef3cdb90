#pragma once

#include <cstdint>

#include "kernels/host_device.hpp"

/// Dropout is a pure function of (sample key, stage, element), so every engine, thread and rank
/// draws the same mask. The element is step * channels + channel of the stage's output.
namespace locusfit::kernels {

/// Chris Wellons's lowbias32 hash (public domain), for one 32-bit word or a vector of them.
template <typename Word>
[[gnu::always_inline]] LOCUSFIT_HOST_DEVICE inline Word scramble(Word x) {
  x = (x ^ (x >> 16)) * 0x7feb352dU;
  x = (x ^ (x >> 15)) * 0x846ca68bU;
  return x ^ (x >> 16);
}

template <typename Word>
LOCUSFIT_HOST_DEVICE auto stage_key(const Word& sample_key, int stage) {
  return scramble(sample_key + 0x9e3779b9U * static_cast<std::uint32_t>(stage));
}

template <typename Key, typename Word>
[[gnu::always_inline]] LOCUSFIT_HOST_DEVICE inline auto is_dropped(const Key& key,
                                                                   const Word& element,
                                                                   float rate) {
  return scramble(element + key) < static_cast<std::uint32_t>(rate * 0x1p32);
}

}  // namespace locusfit::kernels
