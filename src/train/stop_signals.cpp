#include "train/stop_signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace locusfit {
namespace {

std::atomic<bool> requested = false;

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGTERM, SIGUSR1, SIGUSR2, SIGINT}) {
    struct sigaction action{};
    action.sa_handler = [](int) { requested = true; };
    action.sa_flags = static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
}

void request_stop() { requested = true; }

bool stop_requested() { return requested; }

}  // namespace locusfit
