#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/network.hpp"

namespace locusfit {

enum class EngineKind { Fused, Torch };

struct EngineOptions {
  EngineKind kind = EngineKind::Fused;
  Precision precision = Precision::Fp32;
  int threads = 1;
  const kernels::KernelSet* kernels = nullptr;  // Null for the default set.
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

/// Runs and optimises one model. Results are bitwise repeatable for equal options.
class Engine {
 public:
  Engine(Plan plan, const EngineOptions& options, ModelState state);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const ModelState& state() const { return state_; }

  /// Logits, [batch.size, outputs, labels].
  std::vector<float> predict(const Batch& batch);

  /// Returns the batch's loss and leaves its gradient in `gradient()`, for the ranks to sum.
  double differentiate(const Batch& batch);
  [[nodiscard]] std::span<float> gradient() { return gradient_; }

  /// One step along `gradient()`.
  void update(const AdamSettings& adam);

 private:
  void use(const std::vector<float>& parameters);

  Plan plan_;
  const kernels::KernelSet& kernels_;
  ThreadPool pool_;
  std::unique_ptr<Network> network_;
  ModelState state_;
  std::vector<float> gradient_;
  const float* in_use_ = nullptr;  // What the network holds; null after an update.
};

}  // namespace locusfit
