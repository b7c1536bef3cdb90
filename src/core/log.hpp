#pragma once

#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace locusfit {

/// Writes one line to standard error, unless the log is muted. Safe from any thread.
void log_line(std::string_view line);

template <typename... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  log_line(fmt::format(format, std::forward<Args>(args)...));
}

/// Silences log lines and progress. Every rank but the first does this.
void mute_log(bool muted = true);

/// Silences the calling thread's log lines and progress while it lives.
class MutedThread {
 public:
  MutedThread();
  MutedThread(const MutedThread&) = delete;
  MutedThread& operator=(const MutedThread&) = delete;
  ~MutedThread();

 private:
  bool before_;
};

/// "42s", "3m07s" or "2h05m".
std::string format_duration(double seconds);

/// Sleeps that long, or until a stop is requested. Returns whether to go on.
bool nap(const std::stop_token& stop, double seconds);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Speed and time left: a bar on a terminal, and a plain line every half minute in a log file.
class ProgressBar {
 public:
  /// `done` is the work that an earlier process finished; it does not count towards the speed.
  ProgressBar(std::string label, std::string unit, std::int64_t total, std::int64_t done = 0);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Safe from any thread.
  void advance(std::int64_t amount);

 private:
  std::string label_;
  std::string unit_;
  std::int64_t total_;
  std::int64_t first_;
  std::int64_t done_;
  Stopwatch clock_;
  double shown_at_ = 0;
};

}  // namespace locusfit
