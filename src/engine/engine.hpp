#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/thread_pool.hpp"
#include "engine/batch.hpp"
#include "engine/precision.hpp"
#include "model/plan.hpp"

namespace locusfit {
namespace kernels {
struct KernelSet;
}

enum class EngineKind { Fused, Torch };

struct EngineOptions {
  EngineKind kind = EngineKind::Fused;
  Precision precision = Precision::Fp32;
  int threads = 1;
  const kernels::KernelSet* kernels = nullptr;  // Null for the default set.
  std::optional<int> gpu;                       // A CUDA device's number; without one, the CPU.
};

struct AdamSettings {
  double learning_rate = 1e-3;
  double weight_decay = 0;   // Decoupled, as in AdamW.
  double clip_norm = 0;      // A longer gradient is scaled down to this length; 0 never clips.
  double average_decay = 0;  // Of a running average of the parameters; 0 keeps none.
};

/// All that a step changes. Only `parameters` is needed to start from, or to predict.
struct ModelState {
  std::vector<float> parameters;
  std::vector<float> mean;
  std::vector<float> variance;
  std::vector<float> average;
  std::int64_t steps = 0;

  /// The weights that predictions use.
  [[nodiscard]] const std::vector<float>& weights() const {
    return average.empty() ? parameters : average;
  }
};

/// The other ranks that train the same model. Left empty, there are none.
struct Peers {
  /// Replaces the gradient by its sum over the ranks. On a GPU the gradient is device memory, and
  /// the sum is only put on `stream`, a cudaStream_t.
  std::function<void(std::span<float> gradient, void* stream)> sum;
  /// Called over and over while the engine waits for its GPU, with the seconds waited so far.
  /// Throws if the wait is in vain.
  std::function<void(double seconds)> watch;
};

struct Sensitivity {
  std::vector<float> logits;    // [samples, outputs, labels]
  std::vector<float> gradient;  // [samples, raw steps, raw channels] of the first stage.
};

class Backend;

/// Runs and optimises one model. Results are bitwise repeatable for equal options.
///
/// An engine is for one thread at a time, and shares nothing with other engines: several can train
/// at once on one GPU. There, `step` and `update` return before their work is done, and the other
/// functions wait for it.
class Engine {
 public:
  Engine(Plan plan, const EngineOptions& options, ModelState state, Peers peers = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// As of this call: on a GPU it is a copy, which later steps do not change.
  [[nodiscard]] const ModelState& state() const;

  /// Logits, [batch.size, outputs, labels].
  std::vector<float> predict(const Batch& batch);

  /// Logits of `count` windows that start `hop` steps of the plan's trunk apart, which is computed
  /// only once for all of them. `cover` has windows whose trunk steps follow each other, from the
  /// first window on until the last is covered. Empty if the engine cannot share the trunk.
  std::vector<float> predict_sliding(const Batch& cover, int hop, std::size_t count);

  /// The first stage's values before pooling and ReLU, [batch.size, raw steps, raw channels]. They
  /// are linear in the bases and tracks. This and `probe` need the fused engine on the CPU.
  std::vector<float> first_layer(const Batch& batch);

  /// Runs the rest of the network, without dropout, from values laid out as `first_layer` gives
  /// them. The gradient is that of the sum of weight * logit with respect to those values.
  Sensitivity probe(std::span<const float> values, std::span<const float> logit_weights);

  /// Differentiates the batch's loss, sums the gradient over the peers, and updates.
  void step(const Batch& batch, const AdamSettings& adam);
  /// This rank's loss, summed over the steps since the last call.
  double take_loss();

  /// The first part of a step, on this rank alone. Returns `take_loss()`.
  double differentiate(const Batch& batch);
  /// On a GPU this is a copy.
  [[nodiscard]] std::span<float> gradient();
  /// The last part of a step.
  void update(const AdamSettings& adam);

 private:
  Plan plan_;
  std::int64_t steps_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace locusfit
