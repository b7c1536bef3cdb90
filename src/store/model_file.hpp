#pragma once

#include <vector>

#include "model/spec.hpp"
#include "store/dataset.hpp"
#include "store/hdf5.hpp"

namespace locusfit {

/// The version of a run folder's files that this program writes, and the newest that it reads.
inline constexpr int run_format_version = 1;

/// Throws an InputError that names `source` if `version` is newer than that.
void require_known_run_version(std::int64_t version, const fs::path& source);

/// For each label, the logit from which a window, or a base, is called positive.
struct Thresholds {
  std::vector<float> window;
  std::vector<float> base;
};

/// All that it takes to predict.
struct SavedModel {
  ModelSpec spec;
  Schema schema;              // Of the training data: labels, and the tracks with their scales.
  bool both_strands = false;  // Predictions average the logits of the two strands.
  Thresholds thresholds;
  std::vector<float> weights;  // As a Plan of `spec` lays them out.
  /// Optional, for a per-base model: [labels, tracks + 1] weights of each track's highest value in
  /// a tile, and a bias. A tile's logit is then the mean of that sum and its highest base's logit.
  std::vector<float> tile_head;
};

/// Adds the model and the format version to a file. A checkpoint holds its best model this way.
void write_model(Hdf5Writer& file, const SavedModel& model);

/// Reads and checks what `write_model` put into the file at `path`.
SavedModel read_model(const fs::path& path);

/// `run`/model.h5.
fs::path model_path(const fs::path& run);

/// The best model of a run folder.
SavedModel load_model(const fs::path& run);

}  // namespace locusfit
