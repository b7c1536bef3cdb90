#include "cli/commands.hpp"
#include "core/error.hpp"

namespace locusfit {

void report_command(const Arguments& /*arguments*/) {
  throw UsageError("report is not built yet", "see `locusfit --help`");
}

}  // namespace locusfit
