#include "infer/compute.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace locusfit {

EngineOptions resolve(const ComputeSettings& settings, const World& world) {
  if (settings.device == "cuda") throw Error("this build has no GPU support", "use the cpu device");
  return {.kind = settings.engine == "torch" ? EngineKind::Torch : EngineKind::Fused,
          .precision = settings.precision == "bf16" ? Precision::Bf16 : Precision::Fp32,
          .threads = world.threads(settings.threads),
          .kernels = &kernels::default_set()};
}

std::string engine_name(const EngineOptions& options) {
  return options.kind == EngineKind::Fused ? "fused" : "torch";
}

std::string precision_name(const EngineOptions& options) {
  return options.precision == Precision::Bf16 ? "bf16" : "fp32";
}

std::string describe(const EngineOptions& options, const World& world) {
  return fmt::format("{} engine ({}), {}, {} rank(s) of {} thread(s)", engine_name(options),
                     options.kind == EngineKind::Fused ? options.kernels->name : "cpu",
                     precision_name(options), world.size(), options.threads);
}

}  // namespace locusfit
