#pragma once

#include <vector>

#include "model/spec.hpp"
#include "store/dataset.hpp"
#include "store/hdf5.hpp"

namespace locusfit {

/// The version of a run folder's files that this program writes, and the newest that it reads.
inline constexpr int run_format_version = 2;

/// For each label, the logit from which a window, or a base, is called positive.
struct Thresholds {
  std::vector<float> window;
  std::vector<float> base;
};

/// One trained network, with all that it takes to predict.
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

/// What a run's folder predicts with: the mean of its members' logits. Most runs have one member.
struct Ensemble {
  static constexpr std::size_t max_members = 100;

  /// Throws an Error unless the members share their window and labels, and all score either
  /// windows or bases. The thresholds start as the mean of theirs.
  explicit Ensemble(std::vector<SavedModel> networks);

  [[nodiscard]] bool per_window() const { return members[0].spec.resolution == Resolution::Window; }

  std::vector<SavedModel> members;
  /// The inputs that any member reads. Each member has its own scales for its tracks.
  Schema schema;
  Thresholds thresholds;
};

/// Adds the model and the format version to a file. A checkpoint holds its best model this way.
void write_model(Hdf5Writer& file, const SavedModel& model);
void write_ensemble(Hdf5Writer& file, const Ensemble& ensemble);

/// Reads and checks what `write_model` put into the file at `path`.
SavedModel read_model(const fs::path& path);

/// `run`/model.h5.
fs::path model_path(const fs::path& run);

/// The model of any run's folder.
Ensemble load_ensemble(const fs::path& run);

/// The same where only one network will do. Refuses an ensemble of several.
SavedModel load_model(const fs::path& run);

}  // namespace locusfit
