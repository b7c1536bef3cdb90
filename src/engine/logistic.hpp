#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/host_device.hpp"
#include "model/spec.hpp"

namespace locusfit {

LOCUSFIT_HOST_DEVICE inline float probability(float logit) { return 1 / (1 + std::exp(-logit)); }

/// Binary cross-entropy in nats, without overflow for any logit.
LOCUSFIT_HOST_DEVICE inline float cross_entropy(float logit, float target) {
  return std::max(logit, 0.0F) - logit * target + std::log1p(std::exp(-std::abs(logit)));
}

/// From one label's channels of the last layer.
LOCUSFIT_HOST_DEVICE inline float logit_of(Link link, const float* channels) {
  if (link == Link::Sigmoid) return channels[0];
  return link == Link::Softmax ? channels[1] - channels[0] : channels[1];
}

/// Returns one label's weighted loss, and writes its gradient to `d_channels`.
LOCUSFIT_HOST_DEVICE inline double differentiate_label(Link link, const float* channels,
                                                       float target, float weight,
                                                       float* d_channels) {
  double loss = 0;
  const auto slope = [&](float logit, float wanted) {
    loss += weight * cross_entropy(logit, wanted);
    return weight * (probability(logit) - wanted);
  };
  const float positive = slope(logit_of(link, channels), target);
  if (link == Link::Sigmoid) {
    d_channels[0] = positive;
  } else {
    d_channels[0] = link == Link::Softmax ? -positive : slope(channels[0], 1 - target);
    d_channels[1] = positive;
  }
  return loss;
}

}  // namespace locusfit
