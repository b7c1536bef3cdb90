#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "engine/network.hpp"

namespace locusfit {

/// One AdamW update, both as the user set it and as the kernels want it.
struct AdamStep {
  static constexpr double beta1 = 0.9;
  static constexpr double beta2 = 0.999;

  AdamSettings settings;
  std::int64_t number;         // From 1.
  kernels::AdamUpdate update;  // Before clipping.
};

/// Holds a model's state on one device and runs its passes there. See Engine for the contract.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const ModelState& state() = 0;
  virtual void predict(const Batch& batch, std::span<float> logits) = 0;
  virtual bool predict_sliding(const Batch& /*cover*/, int /*hop*/, std::span<float> /*logits*/) {
    return false;
  }
  /// Set to the weights that predictions use. Null if this backend has none.
  virtual Probeable* probeable() { return nullptr; }
  /// Overwrites the gradient, and adds to the loss.
  virtual void differentiate(const Batch& batch) = 0;
  virtual void sum_gradient() = 0;
  virtual void update(const AdamStep& step) = 0;
  virtual std::span<float> gradient() = 0;
  virtual double take_loss() = 0;
};

/// The plan must outlive the backend.
std::unique_ptr<Backend> make_cpu_backend(const Plan& plan, const EngineOptions& options,
                                          ModelState state, Peers peers);

}  // namespace locusfit
