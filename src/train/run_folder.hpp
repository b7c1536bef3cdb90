#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "store/json.hpp"
#include "train/checkpoint.hpp"
#include "train/config.hpp"

namespace locusfit {

/// What makes a run this run: its run.json.
struct RunIdentity {
  fs::path data_folder;
  std::string data_id;  // Empty for an ensemble of runs on different data.
  std::map<std::string, std::string> settings;
  /// Of an ensemble: its networks' runs, which need no longer exist. It has the first's settings
  /// unless it was trained as a whole.
  std::vector<fs::path> members;
};

/// The files of one training run. Every write is atomic, and only one rank makes them.
///
/// The process that last called `take_over` is the writer. A write by an earlier one, which may
/// have been frozen or have outlived its job, throws and changes nothing.
class RunFolder {
 public:
  explicit RunFolder(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] RunIdentity identity() const;
  /// The runs that hold its networks' epochs: an ensemble's members, or else the folder itself.
  [[nodiscard]] std::vector<fs::path> member_runs() const;

  /// Refuses a folder that is neither vacant nor holds this run. Writes nothing.
  void require_fit(const RunIdentity& run) const;
  /// Makes this the only writer, creating the folder if need be. `confirm` may throw to back out;
  /// a writer that came after it returned is not displaced.
  void take_over(const std::function<void()>& confirm);
  [[nodiscard]] bool is_taken() const { return token_ != nullptr; }
  /// Records the run's data and settings, and that it is not finished.
  void begin(const RunIdentity& identity) const;

  [[nodiscard]] std::optional<Checkpoint> checkpoint() const;
  void save_checkpoint(const Progress& progress, const ModelState& state,
                       const SavedModel& best) const;

  /// model.h5 and metrics.tsv repeat parts of the checkpoint, and are written after it.
  void save_model(const SavedModel& best) const;
  void save_model(const Ensemble& model) const;
  void save_metrics(const Progress& progress) const;

  /// Writes summary.json, which exists only while the run is finished.
  void mark_finished(const Json& summary) const;

 private:
  void require_token() const;
  void publish(const fs::path& file, const std::function<void(const fs::path&)>& write) const;
  void publish_text(const char* name, std::string_view text) const;

  fs::path path_;
  std::unique_ptr<StagedPath> token_;  // A file that exists until another writer takes over.
};

/// The content of a trained network's summary.json.
Json summarise(const Progress& progress);
/// The "valid" entry of any summary.json.
Json validation_figures(const EpochRecord& record);

/// The data set in the folder `named`, or without one the run's own.
Dataset open_run_data(const fs::path& run, const fs::path& named);

}  // namespace locusfit
