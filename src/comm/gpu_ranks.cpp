#include "comm/gpu_ranks.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "comm/node.hpp"
#include "core/error.hpp"
#include "core/module.hpp"

namespace locusfit {
namespace {

double timeout_seconds() {
  const char* const text = std::getenv("LOCUSFIT_NCCL_TIMEOUT");
  if (text == nullptr) return 600;
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (*end == 0 && seconds > 0) return seconds;
  throw Error(fmt::format("LOCUSFIT_NCCL_TIMEOUT is '{}'", text), "set it to a number of seconds");
}

}  // namespace

int choose_gpu(const World& world, const std::vector<std::string>& visible) {
  // A launcher either shows every rank all of the node's GPUs, or each rank its own.
  const int gpu = world.local_rank() % static_cast<int>(visible.size());
  const std::vector<std::string> chosen = world.gather_bytes(visible[gpu]);
  const std::vector<std::string> hosts = world.gather_bytes(host_name());
  world.together([&] {
    const auto first = std::ranges::find(chosen, visible[gpu]) - chosen.begin();
    if (first == world.rank()) return;
    const std::string& host = hosts[world.rank()];
    throw Error(
        fmt::format(
            "ranks {} and {} would share a GPU: {} runs {} ranks, and rank {} sees {} GPU(s)",
            first, world.rank(), host, std::ranges::count(hosts, host), world.rank(),
            visible.size()),
        "start one rank for each GPU, or use the cpu device");
  });
  return gpu;
}

std::unique_ptr<GpuRanks> connect_gpus(const World& world, int gpu) {
  double timeout = 0;
  decltype(&locusfit_new_nccl_ranks) create = nullptr;
  world.together([&] {
    if (!has_module("nccl")) {
      throw Error("locusfit was built without NCCL", "use one GPU, or the cpu device");
    }
    timeout = timeout_seconds();
    create = LOCUSFIT_MODULE_FUNCTION("nccl", locusfit_new_nccl_ranks);
  });
  return std::unique_ptr<GpuRanks>(create(world, gpu, timeout, world.gather_bytes(host_name())));
}

}  // namespace locusfit
