#pragma once

#include <functional>

#include "sweep/lease.hpp"
#include "sweep/schedule.hpp"
#include "sweep/sweep_folder.hpp"

namespace locusfit {

/// One process's hold on a sweep. Each change is decided on the whole journal and becomes its next
/// entry, so no task has two owners or two results. For one thread at a time.
class TrialQueue {
 public:
  explicit TrialQueue(const SweepFolder& folder)
      : folder_(folder), journal_(folder.journal()), leases_(folder.workers()) {}

  [[nodiscard]] const SweepFolder& folder() const { return folder_; }
  /// As of this queue's last look at the journal.
  [[nodiscard]] const Board& board() const { return board_; }
  const Board& refresh();

  /// Adds the trials that the sweep lacks, and makes the grid's rules the sweep's.
  void submit(const Grid& grid);
  /// Lets failed tasks run again, but for trials whose model cannot be built.
  void retry_failed();

  /// Takes the next task for `worker`, having freed those of workers whose lease has expired.
  std::optional<Assignment> claim(const std::string& worker, bool idle);
  [[nodiscard]] bool is_current(const Assignment& assignment);
  /// Ends a claim with `entry`. Records nothing and returns false if it was taken over.
  bool settle(const Assignment& assignment, Json entry);
  /// Ends all of a worker's claims with `entry`, and returns how many there were.
  int settle_all(const std::string& worker, const Json& entry);

 private:
  /// Appends what `decide` makes of the current board. False if that is nothing.
  bool record(const std::function<std::optional<Json>()>& decide);
  void free_expired(const std::string& self);

  SweepFolder folder_;
  Journal journal_;
  Board board_;
  LeaseWatch leases_;
  std::optional<Stopwatch> since_lease_check_;
  std::pair<std::size_t, bool> last_miss_;  // The journal's size and `idle` when no task was free.
};

}  // namespace locusfit
