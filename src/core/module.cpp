#include "core/module.hpp"

#include <dlfcn.h>

#include "core/error.hpp"
#include "core/files.hpp"

namespace locusfit {
namespace {

fs::path module_path(const std::string& name) {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return prefix / "lib" / ("liblocusfit_" + name + ".so");
}

}  // namespace

bool has_module(const std::string& name) { return fs::exists(module_path(name)); }

void* module_symbol(const std::string& name, const char* symbol) {
  // Never closed: these libraries' threads and registries live until the process ends.
  void* const module = dlopen(module_path(name).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const address = module == nullptr ? nullptr : dlsym(module, symbol);
  if (address == nullptr) {
    throw Error("cannot load the " + name + " module: " + dlerror(),
                "install it beside the program, with the libraries that it was built against");
  }
  return address;
}

}  // namespace locusfit
