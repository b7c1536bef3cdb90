#include "cli/commands.hpp"
#include "core/error.hpp"

namespace locusfit {

void explain_command(const Arguments& /*arguments*/) {
  throw UsageError("explain is not built yet", "see `locusfit --help`");
}

}  // namespace locusfit
