#pragma once

#include <optional>
#include <set>

#include "infer/compute.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// Paths that stay empty are looked for with the run or sweep.
struct ReportConfig {
  fs::path subject;  // A run's or a sweep's folder.
  fs::path output;
  fs::path data;
  fs::path baselines;
  fs::path motifs;
  fs::path tracks;
  std::optional<Split> split;  // By default test, or valid if the data has no test windows.
  ComputeSettings compute;
};

struct WrittenReport {
  std::vector<std::string> sections;
  std::set<fs::path> figures;
};

/// Of a sweep, the page shows all trials and then the best one as a run.
WrittenReport write_report(const ReportConfig& config);

}  // namespace locusfit
