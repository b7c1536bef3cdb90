#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/backend.hpp"
#include "engine/flush_denormals.hpp"

namespace locusfit {
namespace {

double clip_factor(const std::vector<float>& gradient, double limit) {
  if (limit <= 0) return 1;
  const double squares = std::transform_reduce(gradient.begin(), gradient.end(), 0.0, std::plus(),
                                               [](double value) { return value * value; });
  return std::min(1.0, limit / std::sqrt(squares));
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Plan& plan, const EngineOptions& options, ModelState state, Peers peers)
      : kernels_(options.kernels != nullptr ? *options.kernels : kernels::default_set()),
        pool_(options.kind == EngineKind::Fused ? options.threads : 1),
        network_(options.kind == EngineKind::Fused
                     ? make_fused_network(plan, options.precision, kernels_, pool_)
                     : make_torch_network(plan, options.precision, options.threads)),
        state_(std::move(state)),
        peers_(std::move(peers)) {}

  const ModelState& state() override { return state_; }

  void predict(const Batch& batch, std::span<float> logits) override {
    use(state_.weights());
    network_->predict(batch, logits);
  }

  bool predict_sliding(const Batch& cover, int hop, std::span<float> logits) override {
    use(state_.weights());
    return network_->predict_sliding(cover, hop, logits);
  }

  Probeable* probeable() override {
    use(state_.weights());
    return network_->probeable();
  }

  void differentiate(const Batch& batch) override {
    use(state_.parameters);
    gradient_.resize(state_.parameters.size());
    loss_ += network_->differentiate(batch, gradient_);
  }

  void sum_gradient() override {
    if (peers_.sum) peers_.sum(gradient_, nullptr);
  }

  void update(const AdamStep& step) override {
    const std::size_t count = state_.parameters.size();
    state_.mean.resize(count);
    state_.variance.resize(count);
    if (step.settings.average_decay > 0) state_.average.resize(count);
    state_.steps = step.number;
    kernels::AdamUpdate update = step.update;
    update.gradient_scale = static_cast<float>(clip_factor(gradient_, step.settings.clip_norm));
    // Fixed chunks: ranks with different thread counts must round every parameter alike.
    constexpr std::size_t chunk = 8192;
    pool_.run([&](int thread) {
      const FlushDenormals guard;
      const Range chunks = share_of((count + chunk - 1) / chunk, thread, pool_.size());
      for (std::size_t at = chunks.begin * chunk; at < chunks.end * chunk; at += chunk) {
        kernels_.adam(update, std::min(chunk, count - at), &gradient_[at], &state_.parameters[at],
                      &state_.mean[at], &state_.variance[at],
                      state_.average.empty() ? nullptr : &state_.average[at]);
      }
    });
    in_use_ = nullptr;
  }

  std::span<float> gradient() override { return gradient_; }
  double take_loss() override { return std::exchange(loss_, 0); }

 private:
  void use(const std::vector<float>& parameters) {
    if (std::exchange(in_use_, parameters.data()) != parameters.data()) network_->use(parameters);
  }

  const kernels::KernelSet& kernels_;
  ThreadPool pool_;
  std::unique_ptr<Network> network_;
  ModelState state_;
  Peers peers_;
  std::vector<float> gradient_;
  double loss_ = 0;
  const float* in_use_ = nullptr;  // What the network holds; null after an update.
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Plan& plan, const EngineOptions& options,
                                          ModelState state, Peers peers) {
  return std::make_unique<CpuBackend>(plan, options, std::move(state), std::move(peers));
}

}  // namespace locusfit
