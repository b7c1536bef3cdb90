#pragma once

#include <functional>
#include <map>
#include <memory>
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
///
/// The process that last called `take_over` is the writer. A write by an earlier one, which may
/// have been frozen or have outlived its job, throws and changes nothing.
class RunFolder {
 public:
  explicit RunFolder(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] RunIdentity identity() const;

  /// Refuses a folder that is neither vacant nor holds this run. Writes nothing.
  void require_fit(const RunConfig& config, const std::string& data_id) const;
  /// Makes this the only writer, creating the folder if need be. `confirm` may throw to back out;
  /// a writer that came after it returned is not displaced.
  void take_over(const std::function<void()>& confirm);
  [[nodiscard]] bool is_taken() const { return token_ != nullptr; }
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
  void require_token() const;
  void publish(const fs::path& file, const std::function<void(const fs::path&)>& write) const;
  void publish_text(const char* name, std::string_view text) const;

  fs::path path_;
  std::unique_ptr<StagedPath> token_;  // A file that exists until another writer takes over.
};

/// The content of summary.json.
nlohmann::ordered_json summarise(const Progress& progress);

}  // namespace locusfit
