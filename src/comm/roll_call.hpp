#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "comm/world.hpp"

namespace locusfit {

/// Lets MPI make progress, and tells whether a nonblocking call is complete.
bool has_ended(MPI_Request& request);

/// Finds out, without waiting for anyone for long, where the ranks stand when a sum has stalled.
/// Any rank can start it, and the others join once they notice. It can be held once.
class RollCall {
 public:
  struct Answer {
    std::int64_t sums = 0;          // That the rank has started.
    std::array<char, 256> error{};  // NCCL's, if it has one.
  };

  /// Collective.
  explicit RollCall(const World& world);
  RollCall(const RollCall&) = delete;
  RollCall& operator=(const RollCall&) = delete;
  ~RollCall();

  /// Returns once every rank has called this, and calls `meanwhile` over and over until then.
  void meet(const std::function<void()>& meanwhile);

  /// Whether another rank has started it.
  [[nodiscard]] bool is_called() const;

  /// Every rank's answer, or none from a rank that stays silent for `patience` seconds.
  std::vector<std::optional<Answer>> hold(const Answer& mine, double patience);

 private:
  MPI_Comm ranks_ = MPI_COMM_NULL;
  int size_;
  bool held_ = false;
};

}  // namespace locusfit
