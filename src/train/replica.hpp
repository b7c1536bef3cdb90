#pragma once

#include "comm/world.hpp"
#include "engine/engine.hpp"

namespace locusfit {

/// One rank's copy of a model. All copies take the same steps, so they stay equal.
class Replica {
 public:
  /// Collective.
  Replica(const Plan& plan, const EngineOptions& options, ModelState state, const World& world);

  [[nodiscard]] Engine& engine() { return engine_; }

  /// One update from the ranks' batches together. Collective, even with an empty batch.
  void step(const Batch& batch, const AdamSettings& adam) { engine_.step(batch, adam); }

  /// The summed loss of the steps since the last call, over all ranks. Collective.
  double take_loss();

 private:
  Engine engine_;
  const World& world_;
};

}  // namespace locusfit
