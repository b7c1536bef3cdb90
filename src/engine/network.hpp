#pragma once

#include <memory>
#include <span>

#include "core/thread_pool.hpp"
#include "engine/batch.hpp"
#include "engine/precision.hpp"
#include "kernels/kernels.hpp"
#include "model/plan.hpp"

namespace locusfit {

/// What follows a stage's weights, as the kernels of either device want it, for rows without
/// padding.
inline kernels::Pooling pooling_of(const Stage& stage) {
  const Activation& activation = stage.activation;
  return {.steps = stage.raw.steps,
          .pooled_steps = stage.output.steps,
          .width = stage.raw.channels,
          .size = activation.pool,
          .stride = activation.pool_stride,
          .relu = activation.relu,
          .dropout = activation.dropout,
          .channels = stage.raw.channels};
}

/// A pass that starts from given values of the first stage. See Engine::probe.
struct Probe {
  std::span<const float> values;         // [samples, raw steps, raw channels]
  std::span<const float> logit_weights;  // [samples, outputs, labels]
  std::span<float> logits;               // As `logit_weights`.
  std::span<float> gradient;             // As `values`.
};

/// A network that opens up after its first stage's weights.
class Probeable {
 public:
  virtual ~Probeable() = default;

  virtual void first_layer(const Batch& batch, std::span<float> values) = 0;
  virtual void probe(const Probe& probe) = 0;
};

/// A Plan's forward and backward passes. The plan and the pool must outlive it.
class Network {
 public:
  virtual ~Network() = default;

  /// The parameters must stay alive and unchanged until the next call.
  virtual void use(std::span<const float> parameters) = 0;
  /// Without dropout. `logits` is [batch.size, outputs, labels].
  virtual void predict(const Batch& batch, std::span<float> logits) = 0;
  /// See Engine::predict_sliding. Returns false if this network cannot.
  virtual bool predict_sliding(const Batch& /*cover*/, int /*hop*/, std::span<float> /*logits*/) {
    return false;
  }
  /// Returns the batch's loss and overwrites `gradient` with its gradient.
  virtual double differentiate(const Batch& batch, std::span<float> gradient) = 0;
  /// Null if this network cannot.
  virtual Probeable* probeable() { return nullptr; }
};

std::unique_ptr<Network> make_fused_network(const Plan& plan, Precision precision,
                                            const kernels::KernelSet& kernels, ThreadPool& pool);
std::unique_ptr<Network> make_torch_network(const Plan& plan, Precision precision, int threads);

}  // namespace locusfit
