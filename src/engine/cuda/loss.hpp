#pragma once

#include <cuda_runtime_api.h>

#include "engine/packed_batch.hpp"

/// Both read the last stage's contiguous output for the whole batch.
namespace locusfit::cuda {

void read_logits(cudaStream_t stream, const Plan& plan, int samples, const float* output,
                 float* logits);

/// Adds the batch's loss to `*loss`, and writes its gradient. `scratch` is a total's.
void differentiate_loss(cudaStream_t stream, const Plan& plan, const PackedBatch& batch,
                        const float* output, float* d_output, double* scratch, double* loss);

}  // namespace locusfit::cuda
