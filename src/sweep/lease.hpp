#pragma once

#include <map>
#include <string>

#include "core/files.hpp"
#include "core/log.hpp"

/// A worker keeps its tasks by changing a file of its name every so often.
namespace locusfit {

/// "host.pid.machine.random", for this process.
std::string new_worker_name();

/// "process 4711 on node7".
std::string describe_worker(const std::string& worker);

void renew_lease(const fs::path& folder, const std::string& worker);

/// Finds the workers that have died or frozen.
class LeaseWatch {
 public:
  explicit LeaseWatch(fs::path folder) : folder_(std::move(folder)) {}

  /// Whether its process on this machine is gone, or its file has stood still for `seconds` since
  /// this object first saw it so. No two clocks are compared.
  bool has_expired(const std::string& worker, double seconds);

  /// A guess without waiting, which trusts the worker's clock. Only for showing to people.
  [[nodiscard]] bool seems_expired(const std::string& worker, double seconds) const;

 private:
  struct Sighting {
    std::string beat;
    Stopwatch since;
  };

  fs::path folder_;
  std::map<std::string, Sighting> sightings_;
};

}  // namespace locusfit
