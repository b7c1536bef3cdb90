#pragma once

#include "store/dataset.hpp"

namespace locusfit {

/// The version of a sweep's folder that this program writes, and the newest that it reads.
inline constexpr int sweep_format_version = 1;

/// Where a sweep keeps what. docs/sweeps.md describes the files.
class SweepFolder {
 public:
  /// Refuses a folder that holds no sweep.
  explicit SweepFolder(fs::path path);

  /// Makes a vacant folder a sweep's, or refuses one that is not of a sweep on this data.
  static SweepFolder create(const fs::path& path, const Dataset& data);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path journal() const { return path_ / "journal"; }
  [[nodiscard]] fs::path workers() const { return path_ / "workers"; }
  [[nodiscard]] fs::path trial(const std::string& id) const { return path_ / "trials" / id; }
  [[nodiscard]] fs::path fold(const std::string& task) const { return path_ / "folds" / task; }
  [[nodiscard]] fs::path results() const { return path_ / "results.tsv"; }
  [[nodiscard]] fs::path best() const { return path_ / "best"; }
  /// Exists only while the sweep is finished.
  [[nodiscard]] fs::path summary() const { return path_ / "summary.json"; }

 private:
  fs::path path_;
  std::string data_id_;
  std::string data_folder_;
};

}  // namespace locusfit
