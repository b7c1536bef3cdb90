#pragma once

#include <map>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "train/checkpoint.hpp"
#include "train/config.hpp"

namespace locusfit {

/// What makes a run this run: its run.json.
struct RunIdentity {
  fs::path data_folder;
  std::string data_id;
  std::map<std::string, std::string> settings;
};

/// The files of one training run. Every write is atomic, and only one rank makes them.
class RunFolder {
 public:
  explicit RunFolder(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] RunIdentity identity() const;

  /// Refuses a folder that is neither vacant nor holds this run. Writes nothing.
  void require_fit(const RunConfig& config, const std::string& data_id) const;
  /// Records the run's data and settings, and that it is not finished.
  void begin(const RunConfig& config, const fs::path& data_folder,
             const std::string& data_id) const;

  [[nodiscard]] std::optional<Checkpoint> checkpoint() const;
  void save_checkpoint(const Progress& progress, const ModelState& state,
                       const SavedModel& best) const;

  /// model.h5 and metrics.tsv repeat parts of the checkpoint, and are written after it.
  void save_model(const SavedModel& best) const;
  void save_metrics(const Progress& progress) const;

  /// Writes summary.json, which exists only while the run is finished.
  void mark_finished(const Progress& progress) const;

 private:
  fs::path path_;
};

/// The content of summary.json.
nlohmann::ordered_json summarise(const Progress& progress);

}  // namespace locusfit
