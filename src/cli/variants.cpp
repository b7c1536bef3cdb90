#include "cli/commands.hpp"
#include "core/error.hpp"

namespace locusfit {

void variants_command(const Arguments& /*arguments*/) {
  throw UsageError("variants is not built yet", "see `locusfit --help`");
}

}  // namespace locusfit
