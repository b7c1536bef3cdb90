#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/thread_pool.hpp"

namespace locusfit {

/// The ranks that work on one job. Operations are collective: every rank calls them, in the same
/// order and from one thread. With a single rank MPI is never started.
///
/// If the thread's Watchdog runs out while it waits, an operation throws an Error that names the
/// ranks that it waits for.
class World {
 public:
  /// This process alone.
  World();
  /// This process alone, in the place on its node that a rank of a larger world was given.
  World(int local_rank, int threads);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// All ranks that mpirun or srun started, or this process alone without a launcher.
  static World& launched();

  /// Ends MPI, if `launched()` started it. On a failure that only this rank may know of, that
  /// ends the other ranks too.
  static void shut_down(int exit_status, bool all_ranks_agree);

  /// This rank's group, when each `ranks` consecutive ranks form one. Ranks keep their places on
  /// their nodes, and so their GPUs and CPUs. Collective.
  [[nodiscard]] std::unique_ptr<World> group(int ranks) const;

  /// "rank 3 on node7", by the launcher's numbering.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// This rank's number among those on its node.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  /// For MPI_Comm_f2c. Only if there are several ranks.
  [[nodiscard]] int mpi_handle() const;

  /// This rank's share of `count` items.
  [[nodiscard]] Range share(std::size_t count) const { return share_of(count, rank_, size_); }

  /// `requested` if it is positive. Otherwise this rank's CPUs, divided among the ranks that may
  /// run on them.
  [[nodiscard]] int threads(int requested) const { return requested > 0 ? requested : threads_; }

  /// Replaces `values` by their sum over the ranks.
  void sum(std::span<float> values) const;
  void sum(std::span<double> values) const;

  /// Every rank's bytes, in rank order.
  [[nodiscard]] std::vector<std::string> gather_bytes(std::string_view mine) const;

  /// Every rank's items, joined in rank order.
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& mine) const {
    std::vector<T> all;
    const std::string_view bytes(reinterpret_cast<const char*>(mine.data()),
                                 mine.size() * sizeof(T));
    for (const std::string& part : gather_bytes(bytes)) {
      const std::size_t count = part.size() / sizeof(T);
      all.resize(all.size() + count);
      if (count > 0) std::memcpy(&all[all.size() - count], part.data(), part.size());
    }
    return all;
  }

  /// The first rank's text.
  [[nodiscard]] std::string broadcast(std::string_view text) const;

  /// Runs `work`, which must not communicate, and waits for all ranks. If it throws on any rank,
  /// every rank throws the lowest such rank's error as a SharedFailure, so all unwind and clean up.
  void together(const std::function<void()>& work) const;

  /// Like `together`, with the work done by the first rank only.
  void on_root(const std::function<void()>& work) const;

 private:
  struct Mpi;
  explicit World(std::unique_ptr<Mpi> mpi);

  std::unique_ptr<Mpi> mpi_;  // Null for a single rank.
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int threads_ = 1;
};

/// An error that every rank throws at the same point.
class SharedFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace locusfit
