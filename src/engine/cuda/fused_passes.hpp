#pragma once

#include <cuda_runtime_api.h>

#include "engine/passes.hpp"

namespace locusfit::cuda {

/// The fused engine, on the current device. It allocates when it first sees a batch size.
std::unique_ptr<Passes> make_fused_passes(const Plan& plan, Precision precision,
                                          cudaStream_t stream);

}  // namespace locusfit::cuda
