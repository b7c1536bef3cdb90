#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "genome/scratch_file.hpp"

namespace locusfit {

/// Where genomes and tracks are unpacked, and the processes that share that work. The default is
/// this process alone, in TMPDIR.
struct Workspace {
  using Work = std::function<std::string()>;

  /// With several ranks: an empty folder that all can reach, which the caller removes.
  fs::path folder;
  int rank = 0;
  int ranks = 1;
  /// Does the work on every rank and returns all their results, in rank order.
  std::function<std::vector<std::string>(const Work&)> gather = [](const Work& work) {
    return std::vector{work()};
  };

  struct Part {
    std::unique_ptr<ScratchFile> file;
    std::string description;
  };
  /// Has every rank fill one file and describe it, then gives every rank all the files.
  [[nodiscard]] std::vector<Part> unpack(
      const std::string& name, const std::function<std::string(ScratchFile&)>& fill) const;
};

}  // namespace locusfit
