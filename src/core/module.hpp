#pragma once

#include <string>

/// Code that needs a heavy library, such as LibTorch, lies in modules, lib/liblocusfit_NAME.so
/// beside the program's own folder, so that the program starts quickly and runs where those are
/// missing.
namespace locusfit {

/// Whether this build has the module.
bool has_module(const std::string& name);

/// Opens the module for good and returns one of its symbols. Throws an Error if it cannot.
void* module_symbol(const std::string& name, const char* symbol);

/// The `extern "C"` function of a module, with the type that its header declares.
#define LOCUSFIT_MODULE_FUNCTION(name, function) \
  (reinterpret_cast<decltype(&(function))>(::locusfit::module_symbol(name, #function)))

}  // namespace locusfit
