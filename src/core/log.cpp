#include "core/log.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace locusfit {
namespace {

std::mutex log_mutex;
bool process_muted = false;
thread_local bool thread_muted = false;
bool bar_on_screen = false;

bool is_muted() { return process_muted || thread_muted; }

void write_log(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void erase_bar() {
  if (std::exchange(bar_on_screen, false)) write_log("\r\033[K");
}

}  // namespace

void log_line(std::string_view line) {
  const std::scoped_lock lock(log_mutex);
  if (is_muted()) return;
  erase_bar();
  write_log(std::string(line) + '\n');
}

void mute_log(bool muted) {
  const std::scoped_lock lock(log_mutex);
  process_muted = muted;
}

MutedThread::MutedThread() : before_(std::exchange(thread_muted, true)) {}

MutedThread::~MutedThread() { thread_muted = before_; }

bool nap(const std::stop_token& stop, double seconds) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                         [] { return false; });
  return !stop.stop_requested();
}

std::string format_duration(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

ProgressBar::ProgressBar(std::string label, std::string unit, std::int64_t total, std::int64_t done)
    : label_(std::move(label)), unit_(std::move(unit)), total_(total), first_(done), done_(done) {}

ProgressBar::~ProgressBar() {
  const std::scoped_lock lock(log_mutex);
  erase_bar();
}

void ProgressBar::advance(std::int64_t amount) {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  const std::scoped_lock lock(log_mutex);
  done_ += amount;
  const double now = clock_.seconds();
  if (is_muted() || done_ == first_ || now - shown_at_ < (terminal ? 0.1 : 30.0)) return;
  shown_at_ = now;

  const double share = std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_));
  const double speed = static_cast<double>(done_ - first_) / now;
  const double left = static_cast<double>(std::max<std::int64_t>(total_ - done_, 0)) / speed;
  const auto state = fmt::format("{:3.0f}%  {:.0f} {}/s  {} left", 100 * share, speed, unit_,
                                 format_duration(left));
  if (terminal) {
    constexpr int width = 24;
    const std::string filled(static_cast<std::size_t>(share * width), '=');
    write_log(fmt::format("\r\033[K{} [{:<{}}] {}", label_, filled, width, state));
    bar_on_screen = true;
  } else {
    write_log(fmt::format("{} {}\n", label_, state));
  }
}

}  // namespace locusfit
