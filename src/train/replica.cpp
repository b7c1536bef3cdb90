#include "train/replica.hpp"

#include <utility>

namespace locusfit {

Replica::Replica(const Plan& plan, const EngineOptions& options, ModelState state,
                 const World& world)
    : engine_(plan, options, std::move(state)), world_(world) {}

void Replica::step(const Batch& batch, const AdamSettings& adam) {
  loss_ += engine_.differentiate(batch);
  world_.sum(engine_.gradient());
  engine_.update(adam);
}

double Replica::take_loss() {
  world_.sum(std::span(&loss_, 1));
  return std::exchange(loss_, 0);
}

}  // namespace locusfit
