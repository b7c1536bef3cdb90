#include "cli/commands.hpp"
#include "core/error.hpp"

namespace locusfit {

void ensemble_command(const Arguments& /*arguments*/) {
  throw UsageError("ensemble is not built yet", "see `locusfit --help`");
}

}  // namespace locusfit
