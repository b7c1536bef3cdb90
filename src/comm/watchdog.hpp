#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace locusfit {

/// Ends the process if the thread that made it stops reporting progress, as on a
/// file system that is away or a GPU that hangs. Touches no file.
///
/// Time counts only while the process runs, so a job that was suspended as a whole carries on.
class Watchdog {
 public:
  /// How long after the deadline the process ends. A World uses it to find the rank at fault.
  static constexpr double grace_seconds = 6;

  /// `who` names the thread's work in the message. With 0 seconds nothing is ever overdue.
  Watchdog(std::string who, double seconds, int exit_status = 1);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Tells the calling thread's watchdog, if it has one, what starts now. Keeps the pointer.
  static void report(const char* activity);

  /// The message if the calling thread's deadline has passed, and otherwise empty.
  [[nodiscard]] static std::string overdue();

 private:
  [[nodiscard]] std::string complaint() const;
  void watch(const std::stop_token& stop);

  std::string who_;
  double deadline_;
  int exit_status_;
  Watchdog* outer_;
  std::atomic<const char*> activity_ = "starting";
  std::atomic<double> silence_ = 0;  // Seconds.
  std::jthread thread_;
};

}  // namespace locusfit
