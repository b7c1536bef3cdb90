#include "cli/commands.hpp"
#include "core/error.hpp"

namespace locusfit {

void baseline_command(const Arguments& /*arguments*/) {
  throw UsageError("baseline is not built yet", "see `locusfit --help`");
}

}  // namespace locusfit
