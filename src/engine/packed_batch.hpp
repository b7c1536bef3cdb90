#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/batch.hpp"
#include "model/plan.hpp"

namespace locusfit {

/// A Batch within one block of memory, the host's or a GPU's, with the same shapes at every step.
/// Windows that the batch lacks are filled in with no bases, no runs and no weight.
struct PackedBatch {
  int size;                     // With the filling.
  int run_capacity;             // Unused runs are empty.
  Base* bases;                  // [size, length]
  Run* runs;                    // [run_capacity]
  std::int32_t* run_windows;    // [run_capacity]
  std::int32_t* window_starts;  // [size + 1]: window i has runs [starts[i], starts[i + 1]).
  // For training.
  std::int32_t* by_track;      // [run_capacity]: the runs' numbers, sorted by track.
  std::int32_t* track_starts;  // [tracks + 1], into `by_track`.
  float* targets;
  float* weights;
  std::uint32_t* dropout_keys;
};

/// Where a PackedBatch's arrays lie in its block.
class BatchLayout {
 public:
  /// Has room for nothing yet.
  BatchLayout(const Plan& plan, bool training) : plan_(&plan), training_(training) {}

  /// Makes room for `batch`. Returns whether that moved anything.
  bool grow_for(const Batch& batch);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Touches no memory.
  [[nodiscard]] PackedBatch view(std::byte* block) const;
  void pack(const Batch& batch, std::byte* block) const;

 private:
  /// Calls `visit(array, count)` for each of the batch's arrays.
  template <typename Visit>
  void for_each_array(PackedBatch& batch, const Visit& visit) const;

  const Plan* plan_;
  bool training_;
  int size_ = 0;
  int run_capacity_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace locusfit
