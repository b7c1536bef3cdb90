#pragma once

#include <string>

#include "comm/world.hpp"
#include "engine/engine.hpp"

namespace locusfit {

/// Where and how a model runs, in the user's words.
struct ComputeSettings {
  std::string precision = "auto";  // auto, fp32 or bf16
  std::string device = "auto";     // auto, cpu or cuda
  std::string engine = "auto";     // auto, fused or torch
  int threads = 0;                 // For each rank; 0 shares out the CPUs.
};

/// Why not every rank can use a GPU; empty if they all can. Collective.
std::string gpu_obstacle(const World& world);

/// Settles every "auto", and gives each rank its GPU. Collective.
EngineOptions resolve(const ComputeSettings& settings, const World& world);

/// "fused" or "torch".
std::string engine_name(const EngineOptions& options);
/// "fp32" or "bf16".
std::string precision_name(const EngineOptions& options);
/// "fused engine (avx2), fp32, 2 ranks of 4 threads".
std::string describe(const EngineOptions& options, const World& world);

}  // namespace locusfit
