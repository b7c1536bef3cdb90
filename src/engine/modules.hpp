#pragma once

#include <optional>

#include "engine/gpus.hpp"
#include "engine/passes.hpp"

/// What the engine's modules export (see core/module.hpp). The caller owns what they create.
namespace locusfit {

namespace cuda {
class Launcher;
}

extern "C" {

/// Module "torch". Without a `gpu`, the passes run on the CPU.
Passes* locusfit_new_torch_passes(const Plan& plan, Precision precision, int threads,
                                  std::optional<int> gpu);

/// Module "torch_cuda": points LibTorch at `stream`, a cudaStream_t of `gpu`.
cuda::Launcher* locusfit_new_torch_launcher(int gpu, void* stream);

/// Module "cuda".
void locusfit_survey_gpus(GpuSurvey& survey);
Backend* locusfit_new_gpu_backend(const Plan& plan, const EngineOptions& options, ModelState state,
                                  Peers peers);
}

std::unique_ptr<Backend> make_gpu_backend(const Plan& plan, const EngineOptions& options,
                                          ModelState state, Peers peers);

}  // namespace locusfit
