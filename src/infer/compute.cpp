#include "infer/compute.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/core.h>

#include "comm/gpu_ranks.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "engine/gpus.hpp"
#include "kernels/kernels.hpp"

namespace locusfit {
namespace {

std::optional<int> resolve_device(const std::string& device, const World& world) {
  if (device == "cpu") return std::nullopt;
  const std::string obstacle = gpu_obstacle(world);
  std::optional<int> gpu;
  if (obstacle.empty()) {
    std::vector<std::string> ids;
    for (const Gpu& visible : survey_gpus().gpus) ids.push_back(visible.uuid);
    gpu = choose_gpu(world, ids);
  } else if (device == "cuda") {
    world.together([&] {
      throw Error("cannot use the cuda device: " + obstacle,
                  "see `locusfit doctor`, or use the cpu device");
    });
  }
  if (static std::once_flag said; device == "auto") {
    std::call_once(said, [&] {
      log_info("device: {} ({})", gpu ? "cuda" : "cpu",
               gpu ? survey_gpus().gpus[*gpu].name : obstacle);
    });
  }
  return gpu;
}

}  // namespace

std::string gpu_obstacle(const World& world) {
  const std::vector<std::string> all = world.gather_bytes(survey_gpus().obstacle);
  if (std::ranges::count(all, all.front()) == world.size()) return all.front();
  const auto first = std::ranges::find_if_not(all, &std::string::empty);
  return fmt::format("on rank {}, {}", first - all.begin(), *first);
}

EngineOptions resolve(const ComputeSettings& settings, const World& world) {
  const std::optional<int> gpu = resolve_device(settings.device, world);
  // On a GPU the default is LibTorch's kernels, which have been proven there.
  const bool torch = settings.engine == "torch" || (settings.engine == "auto" && gpu);
  return {.kind = torch ? EngineKind::Torch : EngineKind::Fused,
          .precision = settings.precision == "bf16" ? Precision::Bf16 : Precision::Fp32,
          .threads = world.threads(settings.threads),
          .kernels = &kernels::default_set(),
          .gpu = gpu};
}

std::string engine_name(const EngineOptions& options) {
  return options.kind == EngineKind::Fused ? "fused" : "torch";
}

std::string precision_name(const EngineOptions& options) {
  return options.precision == Precision::Bf16 ? "bf16" : "fp32";
}

std::string describe(const EngineOptions& options, const World& world) {
  if (options.gpu) {
    return fmt::format("{} engine (cuda), {}, {} rank(s) of one {}", engine_name(options),
                       precision_name(options), world.size(),
                       survey_gpus().gpus[*options.gpu].name);
  }
  return fmt::format("{} engine ({}), {}, {} rank(s) of {} thread(s)", engine_name(options),
                     options.kind == EngineKind::Fused ? options.kernels->name : "cpu",
                     precision_name(options), world.size(), options.threads);
}

}  // namespace locusfit
