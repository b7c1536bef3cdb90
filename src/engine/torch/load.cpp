#include <dlfcn.h>

#include "core/error.hpp"
#include "core/files.hpp"
#include "engine/torch/module.hpp"

namespace locusfit {

std::unique_ptr<Network> make_torch_network(const Plan& plan, Precision precision, int threads) {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  // Never closed: LibTorch's threads and registries live until the process ends.
  void* const module =
      dlopen((prefix / "lib/liblocusfit_torch.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const symbol = module == nullptr ? nullptr : dlsym(module, "locusfit_new_torch_network");
  if (symbol == nullptr) {
    throw Error(std::string("cannot load the torch engine: ") + dlerror(),
                "make LibTorch available as it was at build time, or use the fused engine");
  }
  const auto create = reinterpret_cast<decltype(&locusfit_new_torch_network)>(symbol);
  return std::unique_ptr<Network>(create(plan, precision, threads));
}

}  // namespace locusfit
