#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/thread_pool.hpp"
#include "engine/fused/buffer.hpp"

namespace locusfit::fused {

/// One thread's share of some work.
struct Part {
  int index;
  int count;

  [[nodiscard]] Range of(std::size_t items) const { return share_of(items, index, count); }
};

/// The parameters as the kernels want them, with rows padded by zeros to whole vectors. Each
/// thread's gradient has the same layout, so one map serves both directions.
class PackedWeights {
 public:
  /// Returns the offset of `count` new values.
  std::size_t reserve(std::size_t count);
  /// Maps `count` consecutive parameters to consecutive packed values.
  void place(std::size_t parameter, std::size_t packed, std::size_t count);
  /// Call once everything is reserved.
  void allocate() { values_.hold(size_); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const float* at(std::size_t offset) const { return values_.data() + offset; }

  void pack(std::span<const float> parameters, Part part);
  /// Sums the threads' packed gradients in their order, and zeroes them for the next step.
  void collect(std::span<float* const> packed_gradients, std::span<float> gradient,
               Part part) const;

 private:
  struct Piece {
    std::size_t parameter, packed, count;
  };

  /// The pieces that start in this part's share of the parameters.
  [[nodiscard]] std::span<const Piece> pieces_of(Part part) const;

  std::vector<Piece> pieces_;
  std::vector<std::size_t> placed_before_;  // For each piece, the sum of the earlier ones' counts.
  std::size_t placed_ = 0;
  std::size_t size_ = 0;
  Buffer<float> values_;
};

}  // namespace locusfit::fused
