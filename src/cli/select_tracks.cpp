#include "cli/commands.hpp"
#include "core/error.hpp"

namespace locusfit {

void select_tracks_command(const Arguments& /*arguments*/) {
  throw UsageError("select-tracks is not built yet", "see `locusfit --help`");
}

}  // namespace locusfit
