#pragma once

namespace locusfit {

/// From now on TERM, USR1, USR2 and INT ask this process to stop. A second INT ends it at once.
void catch_stop_signals();

/// Has the effect of such a signal.
void request_stop();

[[nodiscard]] bool stop_requested();

}  // namespace locusfit
