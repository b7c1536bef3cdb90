#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace locusfit {

/// The CPUs that this process may run on, which a launcher or Slurm may have narrowed.
std::vector<int> allowed_cpus();

/// A contiguous share of some items.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// Share `part` of `count` items dealt into `parts` shares that differ by one item at most.
constexpr Range share_of(std::size_t count, std::size_t part, std::size_t parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

/// A fixed team of threads, of which the caller is thread 0.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return static_cast<int>(errors_.size()); }

  /// Calls `task(thread)` once on every thread and waits. Rethrows the lowest thread's exception.
  void run(const std::function<void(int)>& task);

  /// Calls `task(item)` for every item below `count`, each on whichever thread is free.
  /// Rethrows the lowest item's exception, so the error does not depend on timing.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  void serve(int thread);
  void attempt(int thread);

  const std::function<void(int)>* task_ = nullptr;  // Null tells the threads to end.
  std::atomic<int> round_ = 0;
  std::atomic<int> busy_ = 0;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> threads_;
};

}  // namespace locusfit
