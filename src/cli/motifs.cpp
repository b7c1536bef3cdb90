#include "cli/commands.hpp"
#include "core/error.hpp"

namespace locusfit {

void motifs_command(const Arguments& /*arguments*/) {
  throw UsageError("motifs is not built yet", "see `locusfit --help`");
}

}  // namespace locusfit
