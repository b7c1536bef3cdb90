#include "sweep/lease.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <random>

#include "comm/node.hpp"
#include "core/random.hpp"

namespace locusfit {
namespace {

std::string first_line(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// Equal for processes that can see each other's process ids.
const std::string& machine_id() {
  static const std::string id = [] {
    std::error_code ignored;
    const RandomKey key = RandomKey(0)
                              .at(host_name())
                              .at(first_line("/proc/sys/kernel/random/boot_id"))
                              .at(fs::read_symlink("/proc/self/ns/pid", ignored).string());
    return fmt::format("{:012x}", key.bits() >> 16);
  }();
  return id;
}

/// Host, process id and machine. A host's name may hold dots.
std::array<std::string, 3> parts_of(std::string worker) {
  std::array<std::string, 4> parts;
  for (int part = 3; part > 0; --part) {
    const std::size_t dot = worker.rfind('.');
    parts[part] = worker.substr(dot + 1);
    worker = worker.substr(0, dot);
  }
  return {worker, parts[1], parts[2]};
}

bool is_gone(const std::string& worker) {
  const auto [host, process, machine] = parts_of(worker);
  return machine == machine_id() && kill(std::stoi(process), 0) != 0 && errno == ESRCH;
}

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

std::string new_worker_name() {
  return fmt::format("{}.{}.{}.{:08x}", host_name(), getpid(), machine_id(),
                     std::random_device()());
}

std::string describe_worker(const std::string& worker) {
  const auto [host, process, machine] = parts_of(worker);
  return fmt::format("process {} on {}", process, host);
}

void renew_lease(const fs::path& folder, const std::string& worker) {
  write_file(folder / worker, fmt::format("{:.6f}\n", wall_clock()));
}

bool LeaseWatch::has_expired(const std::string& worker, double seconds) {
  if (is_gone(worker)) return true;
  const std::string beat = first_line(folder_ / worker);
  Sighting& last = sightings_[worker];
  if (last.beat != beat) last = {beat};
  return last.since.seconds() > seconds;
}

bool LeaseWatch::seems_expired(const std::string& worker, double seconds) const {
  const std::string beat = first_line(folder_ / worker);
  return is_gone(worker) || wall_clock() - std::strtod(beat.c_str(), nullptr) > seconds;
}

}  // namespace locusfit
