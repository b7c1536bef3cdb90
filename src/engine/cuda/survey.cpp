#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include "engine/modules.hpp"

namespace locusfit {
namespace {

constexpr int least_capability = 80;  // For bf16.

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

Gpu describe(const cudaDeviceProp& properties) {
  Gpu gpu{.name = properties.name,
          .bytes = properties.totalGlobalMem,
          .capability = 10 * properties.major + properties.minor};
  for (const char byte : properties.uuid.bytes) gpu.uuid += fmt::format("{:02x}", byte & 0xff);
  return gpu;
}

}  // namespace

void locusfit_survey_gpus(GpuSurvey& survey) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0) {
    survey.driver = version_text(driver);
  }
  survey.runtime = version_text(CUDART_VERSION);
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  for (int number = 0; status == cudaSuccess && number < count; ++number) {
    cudaDeviceProp properties{};
    status = cudaGetDeviceProperties(&properties, number);
    if (status != cudaSuccess) break;
    if (survey.gpus.emplace_back(describe(properties)).capability < least_capability) {
      survey.obstacle = fmt::format("GPU {} ({}) is older than compute capability 8.0", number,
                                    survey.gpus.back().name);
    }
  }
  if (status == cudaErrorInsufficientDriver) {
    survey.obstacle = "the NVIDIA driver is too old for CUDA " + survey.runtime;
  } else if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    survey.obstacle = "no GPU is visible to this process";
  } else if (status != cudaSuccess) {
    survey.obstacle = std::string("CUDA does not start: ") + cudaGetErrorString(status);
  }
}

}  // namespace locusfit
