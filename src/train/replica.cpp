#include "train/replica.hpp"

#include <functional>
#include <utility>

#include "comm/gpu_ranks.hpp"

namespace locusfit {
namespace {

Peers peers_in(const World& world, std::optional<int> gpu) {
  if (world.size() == 1) return {};
  if (!gpu) return {.sum = [&world](std::span<float> gradient, void*) { world.sum(gradient); }};
  const std::shared_ptr<GpuRanks> ranks = connect_gpus(world, *gpu);
  return {std::bind_front(&GpuRanks::sum, ranks), std::bind_front(&GpuRanks::watch, ranks)};
}

}  // namespace

Replica::Replica(const Plan& plan, const EngineOptions& options, ModelState state,
                 const World& world)
    : engine_(plan, options, std::move(state), peers_in(world, options.gpu)), world_(world) {}

double Replica::take_loss() {
  double loss = engine_.take_loss();
  world_.sum(std::span(&loss, 1));
  return loss;
}

}  // namespace locusfit
