#include "core/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

/// Rounds follow each other within microseconds in a training step, and waking a sleeping thread
/// takes far longer, so a waiting thread stays awake for a moment first.
void wait_for_change(const std::atomic<int>& value, int old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (value == old && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  value.wait(old);
}

}  // namespace

std::vector<int> allowed_cpus() {
  std::vector<cpu_set_t> sets(16);  // One set holds 1,024 CPUs.
  const std::size_t bytes = sets.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, sets.data()) != 0) return {0};
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < bytes * 8; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, sets.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

ThreadPool::ThreadPool(int threads) : errors_(std::max(threads, 1)) {
  try {
    for (int thread = 1; thread < size(); ++thread) {
      threads_.emplace_back([this, thread] { serve(thread); });
    }
  } catch (const std::system_error& error) {
    ++round_;  // Ends those that did start.
    round_.notify_all();
    throw Error(fmt::format("cannot start {} threads: {}", threads, error.what()),
                "use fewer, or raise the limits on processes and memory");
  }
}

ThreadPool::~ThreadPool() {
  task_ = nullptr;
  ++round_;
  round_.notify_all();
}

void ThreadPool::attempt(int thread) {
  try {
    (*task_)(thread);
  } catch (...) {
    errors_[thread] = std::current_exception();
  }
}

void ThreadPool::serve(int thread) {
  int round = 0;
  while (true) {
    wait_for_change(round_, round);
    round = round_;
    if (task_ == nullptr) return;
    attempt(thread);
    --busy_;
    busy_.notify_one();
  }
}

void ThreadPool::run(const std::function<void(int)>& task) {
  std::fill(errors_.begin(), errors_.end(), nullptr);
  task_ = &task;
  busy_ = size() - 1;
  ++round_;
  round_.notify_all();
  attempt(0);
  for (int busy = busy_; busy != 0; busy = busy_) wait_for_change(busy_, busy);
  for (const auto& error : errors_) {
    if (error) std::rethrow_exception(error);
  }
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_item = count;
  std::exception_ptr failure;
  run([&](int) {
    for (std::size_t item = next++; item < count; item = next++) {
      try {
        task(item);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (item < failed_item) {
          failed_item = item;
          failure = std::current_exception();
        }
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace locusfit
