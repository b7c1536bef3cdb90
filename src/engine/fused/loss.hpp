#pragma once

#include "engine/batch.hpp"
#include "model/plan.hpp"

/// Both read the last stage's output for one sample: [steps, width], channels first in each row.
namespace locusfit::fused {

void read_logits(const Plan& plan, const float* output, int width, float* logits);

/// Writes the gradient of one sample's sum of weight * logit to `d_output`, which must be zero.
void differentiate_logits(const Plan& plan, const float* weights, int width, float* d_output);

/// Returns the sample's loss, and writes its gradient to the channels of `d_output`.
double differentiate_loss(const Plan& plan, const Batch& batch, std::size_t sample,
                          const float* output, int width, float* d_output);

}  // namespace locusfit::fused
