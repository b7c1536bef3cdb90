#include "comm/watchdog.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "core/log.hpp"

namespace locusfit {
namespace {

thread_local Watchdog* current = nullptr;

}  // namespace

Watchdog::Watchdog(std::string who, double seconds, int exit_status)
    : who_(std::move(who)),
      deadline_(seconds),
      exit_status_(exit_status),
      outer_(std::exchange(current, this)) {
  if (seconds > 0) thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

Watchdog::~Watchdog() { current = outer_; }

void Watchdog::report(const char* activity) {
  for (Watchdog* dog = current; dog != nullptr; dog = dog->outer_) {
    dog->activity_ = activity;
    dog->silence_ = 0;
  }
}

std::string Watchdog::overdue() {
  return current != nullptr && current->silence_ > current->deadline_ ? current->complaint() : "";
}

std::string Watchdog::complaint() const {
  return fmt::format("{} made no progress for {} while {}", who_, format_duration(deadline_),
                     activity_.load());
}

void Watchdog::watch(const std::stop_token& stop) {
  constexpr double tick = 0.25;
  while (nap(stop, tick)) {
    silence_ += tick;
    if (silence_ <= deadline_ + grace_seconds) continue;
    alarm(5);  // Standard error may lie on the file system that hangs.
    std::fprintf(stderr, "locusfit: %s; run it again to resume, or raise train.stall_seconds\n",
                 complaint().c_str());
    _exit(exit_status_);
  }
}

}  // namespace locusfit
