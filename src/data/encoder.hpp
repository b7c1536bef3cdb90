#pragma once

#include <vector>

#include "core/random.hpp"
#include "engine/batch.hpp"
#include "model/plan.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// One way of looking at a stored window. Bases, tracks and labels all move with it.
struct View {
  const Shard& shard;
  std::size_t row = 0;
  int shift = 0;          // Towards higher coordinates.
  bool reversed = false;  // The other strand, after shifting.
  double track_dropout = 0;
  RandomKey dropped_tracks{0};
};

/// Turns stored windows into what a model reads and learns from.
class Encoder {
 public:
  /// `model` is the schema that the model was trained on. Tracks of `data` are matched to its
  /// tracks by name and get its scales. Throws an Error if `data` lacks what the model reads.
  Encoder(const Plan& plan, const Schema& model, const Schema& data);

  /// Appends a window to the batch.
  void add_input(Batch& batch, const View& view) const;
  /// Appends its targets, with weights that sum to `weight` less the share of masked outputs.
  void add_targets(Batch& batch, const View& view, float weight) const;

  /// Calls `visit(run)` for the part of each run that the view shows, in the view's coordinates.
  template <typename Visit>
  void for_each_run(const RunLists& lists, const View& view, const Visit& visit) const {
    const int first = flank_ + view.shift;
    for (Run run : lists[view.row]) {
      const int start = std::max(run.start - first, 0);
      const int end = std::min(run.end - first, window_);
      if (start >= end) continue;
      run.start = view.reversed ? window_ - end : start;
      run.end = view.reversed ? window_ - start : end;
      visit(run);
    }
  }

 private:
  void add_position_targets(Batch& batch, const View& view, float weight) const;

  const Plan& plan_;
  int window_;
  int flank_;
  bool per_base_;
  std::vector<TrackInfo> tracks_;  // The model's.
  std::vector<int> channels_;      // For each track of the data, the model's; -1 if unused.
};

}  // namespace locusfit
