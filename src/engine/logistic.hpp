#pragma once

#include <algorithm>
#include <cmath>

namespace locusfit {

inline float probability(float logit) { return 1 / (1 + std::exp(-logit)); }

/// Binary cross-entropy in nats, without overflow for any logit.
inline float cross_entropy(float logit, float target) {
  return std::max(logit, 0.0F) - logit * target + std::log1p(std::exp(-std::abs(logit)));
}

}  // namespace locusfit
