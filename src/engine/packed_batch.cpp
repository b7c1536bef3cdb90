#include "engine/packed_batch.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr std::size_t most_runs = 500'000'000;

/// Every array starts on a multiple of 256 bytes, as a GPU allocation does.
template <typename T>
std::size_t aligned_bytes(const T* /*array*/, std::size_t count) {
  return (count * sizeof(T) + 255) / 256 * 256;
}

/// A counting sort.
void sort_by_track(const std::vector<Run>& runs, int tracks, const PackedBatch& packed) {
  for (const Run& run : runs) ++packed.track_starts[run.channel];
  std::partial_sum(packed.track_starts, packed.track_starts + tracks + 1, packed.track_starts);
  for (auto run = static_cast<std::int32_t>(runs.size()); run-- > 0;) {
    packed.by_track[--packed.track_starts[runs[run].channel]] = run;
  }
}

}  // namespace

template <typename Visit>
void BatchLayout::for_each_array(PackedBatch& batch, const Visit& visit) const {
  const InputShape& input = plan_->input();
  const std::size_t size = size_;
  visit(batch.bases, input.has_sequence ? size * input.length : 0);
  visit(batch.runs, run_capacity_);
  visit(batch.run_windows, run_capacity_);
  visit(batch.window_starts, size + 1);
  if (!training_) return;
  visit(batch.by_track, run_capacity_);
  visit(batch.track_starts, input.tracks + 1);
  visit(batch.targets, size * plan_->logits_per_sample());
  visit(batch.weights, size * plan_->outputs());
  visit(batch.dropout_keys, size);
}

bool BatchLayout::grow_for(const Batch& batch) {
  const auto size = std::max(static_cast<int>(batch.size), 1);
  const std::size_t runs = batch.tracks.runs.size();
  if (size <= size_ && runs <= static_cast<std::size_t>(run_capacity_)) return false;
  if (runs > most_runs) throw Error("a batch holds too many track runs", "lower train.batch");
  size_ = std::max(size_, size);
  // With room to spare, since the number of runs differs from batch to batch.
  if (plan_->input().tracks > 0) {
    run_capacity_ = std::max(run_capacity_, static_cast<int>(2 * runs) + 16);
  }
  bytes_ = 0;
  PackedBatch shape{};
  for_each_array(shape, [&](auto* array, std::size_t n) { bytes_ += aligned_bytes(array, n); });
  return true;
}

PackedBatch BatchLayout::view(std::byte* block) const {
  PackedBatch batch{.size = size_, .run_capacity = run_capacity_};
  for_each_array(batch, [&]<typename T>(T*& array, std::size_t count) {
    array = reinterpret_cast<T*>(block);
    block += aligned_bytes(array, count);
  });
  return batch;
}

void BatchLayout::pack(const Batch& batch, std::byte* block) const {
  const InputShape& input = plan_->input();
  const PackedBatch packed = view(block);
  std::fill_n(block, bytes_, std::byte{0});
  if (input.has_sequence) {
    std::fill(std::ranges::copy(batch.bases, packed.bases).out,
              packed.bases + static_cast<std::size_t>(size_) * input.length, unknown_base);
  }
  if (input.tracks > 0) {
    std::ranges::copy(batch.tracks.runs, packed.runs);
    for (int window = 0; window < size_; ++window) {
      const auto end = batch.tracks.offsets[std::min<std::size_t>(window + 1, batch.size)];
      packed.window_starts[window + 1] = static_cast<std::int32_t>(end);
      std::fill(packed.run_windows + packed.window_starts[window], packed.run_windows + end,
                window);
    }
  }
  if (!training_) return;
  sort_by_track(batch.tracks.runs, input.tracks, packed);
  std::ranges::copy(batch.targets, packed.targets);
  std::ranges::copy(batch.weights, packed.weights);
  std::ranges::copy(batch.dropout_keys, packed.dropout_keys);
}

}  // namespace locusfit
