#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/dataset.hpp"

namespace locusfit {

/// Some windows in memory, without flanks. The shard's sites are each window's focus: the bases
/// whose mean logit is the score of a per-base model.
struct Windows {
  Schema schema;
  Shard shard;
};

/// The place of a label among the model's. The name may be empty if there is only one.
std::size_t find_label(const Schema& model, const std::string& name);

/// The place among the data's labels of the model's label.
std::size_t label_in_data(const Schema& model, std::size_t label, const Schema& data);

std::vector<std::string> track_names(const Schema& schema);

/// For each track `of` one schema, the place of its name `in` another; -1 if it has none.
std::vector<int> track_places(const Schema& of, const Schema& in);

struct WindowChoice {
  std::vector<Split> splits;
  std::optional<std::size_t> label;  // Of the data; without one, any counts.
  std::size_t positives = 0;         // At most: where there are more, a seeded draw stands for all.
  std::size_t negatives = 0;
};

/// A split's name, or "all".
std::vector<Split> parse_splits(const std::string& name);

/// In the order in which they are stored. With a label, they have only that label and its sites.
/// Throws an Error if none is positive.
Windows draw_windows(const Dataset& data, const WindowChoice& choice);

/// Appends a window's bases, tracks and masked bases: all that a Scorer reads.
void copy_window(const Shard& from, std::size_t row, Shard& to);

/// Sets one track of the shard's last window to zero over a stretch.
void blank_last_window(Shard& shard, Run stretch);

/// For each of a model's `positions` (1, or every base), its weight in the score of a focus.
std::vector<float> focus_weights(std::span<const Run> focus, int positions);

/// `scores` is one window's [positions, labels].
float focused_score(std::span<const float> scores, std::span<const float> weights,
                    std::size_t label);

}  // namespace locusfit
