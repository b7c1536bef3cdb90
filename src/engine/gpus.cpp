#include "engine/gpus.hpp"

#include <dlfcn.h>

#include <utility>

#include "core/error.hpp"
#include "core/module.hpp"
#include "engine/modules.hpp"

namespace locusfit {

const GpuSurvey& survey_gpus() {
  static const GpuSurvey found = [] {
    GpuSurvey survey;
    if (!has_module("cuda") || !has_module("torch_cuda")) {
      survey.obstacle = "locusfit was built without CUDA";
    } else if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) == nullptr) {
      survey.obstacle = "no NVIDIA driver is installed";
    } else {
      try {
        LOCUSFIT_MODULE_FUNCTION("cuda", locusfit_survey_gpus)(survey);
      } catch (const Error& error) {
        survey.obstacle = error.what();
      }
    }
    return survey;
  }();
  return found;
}

std::unique_ptr<Backend> make_gpu_backend(const Plan& plan, const EngineOptions& options,
                                          ModelState state, Peers peers) {
  if (const std::string& obstacle = survey_gpus().obstacle; !obstacle.empty()) {
    throw Error("cannot use a GPU: " + obstacle, "use the cpu device");
  }
  return std::unique_ptr<Backend>(LOCUSFIT_MODULE_FUNCTION("cuda", locusfit_new_gpu_backend)(
      plan, options, std::move(state), std::move(peers)));
}

}  // namespace locusfit
