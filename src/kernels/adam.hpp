#pragma once

#include "kernels/host_device.hpp"
#include "kernels/kernels.hpp"

namespace locusfit::kernels::KERNEL_SET {

/// Plain loops: the compiler vectorises them for each kernel set.
LOCUSFIT_HOST_DEVICE inline void adam(const AdamUpdate& update, std::size_t count,
                                      const float* __restrict gradient,
                                      float* __restrict parameters, float* __restrict mean,
                                      float* __restrict variance, float* __restrict average) {
  const AdamUpdate u = update;
  for (std::size_t i = 0; i < count; ++i) {
    const float g = gradient[i] * u.gradient_scale;
    mean[i] = u.beta1 * mean[i] + (1 - u.beta1) * g;
    variance[i] = u.beta2 * variance[i] + (1 - u.beta2) * g * g;
    const float spread = __builtin_sqrtf(variance[i] * u.variance_scale) + u.epsilon;
    parameters[i] = parameters[i] * u.keep - u.step_size * mean[i] / spread;
  }
  if (average == nullptr) return;
  for (std::size_t i = 0; i < count; ++i)
    average[i] += u.average_rate * (parameters[i] - average[i]);
}

}  // namespace locusfit::kernels::KERNEL_SET
