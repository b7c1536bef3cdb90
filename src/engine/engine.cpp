#include "engine/engine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "engine/flush_denormals.hpp"

namespace locusfit {
namespace {

constexpr double beta1 = 0.9;
constexpr double beta2 = 0.999;
constexpr float epsilon = 1e-8F;

double clip_factor(const std::vector<float>& gradient, double limit) {
  if (limit <= 0) return 1;
  const double squares = std::transform_reduce(gradient.begin(), gradient.end(), 0.0, std::plus(),
                                               [](double value) { return value * value; });
  return std::min(1.0, limit / std::sqrt(squares));
}

}  // namespace

Engine::Engine(Plan plan, const EngineOptions& options, ModelState state)
    : plan_(std::move(plan)),
      kernels_(options.kernels != nullptr ? *options.kernels : kernels::default_set()),
      pool_(options.kind == EngineKind::Fused ? options.threads : 1),
      network_(options.kind == EngineKind::Fused
                   ? make_fused_network(plan_, options.precision, kernels_, pool_)
                   : make_torch_network(plan_, options.precision, options.threads)),
      state_(std::move(state)) {
  for (const auto* values : {&state_.parameters, &state_.mean, &state_.variance, &state_.average}) {
    if (values->size() != plan_.parameter_count() &&
        (!values->empty() || values == &state_.parameters)) {
      throw Error("the stored weights do not fit the model", "train the model again");
    }
  }
}

Engine::~Engine() = default;

void Engine::use(const std::vector<float>& parameters) {
  if (std::exchange(in_use_, parameters.data()) != parameters.data()) network_->use(parameters);
}

std::vector<float> Engine::predict(const Batch& batch) {
  use(state_.weights());
  std::vector<float> logits(batch.size * plan_.logits_per_sample());
  network_->predict(batch, logits);
  return logits;
}

double Engine::differentiate(const Batch& batch) {
  use(state_.parameters);
  gradient_.resize(plan_.parameter_count());
  return network_->differentiate(batch, gradient_);
}

void Engine::update(const AdamSettings& adam) {
  const std::size_t count = plan_.parameter_count();
  state_.mean.resize(count);
  state_.variance.resize(count);
  if (adam.average_decay > 0) state_.average.resize(count);
  const auto steps = static_cast<double>(++state_.steps);
  // Early on the average is short, so that it does not trail far behind a model that learns fast.
  const double average_rate = std::max(1 - adam.average_decay, 10 / (steps + 9));
  const kernels::AdamUpdate update{
      .gradient_scale = static_cast<float>(clip_factor(gradient_, adam.clip_norm)),
      .beta1 = beta1,
      .beta2 = beta2,
      .epsilon = epsilon,
      .step_size = static_cast<float>(adam.learning_rate / (1 - std::pow(beta1, steps))),
      .variance_scale = static_cast<float>(1 / (1 - std::pow(beta2, steps))),
      .keep = static_cast<float>(1 - adam.learning_rate * adam.weight_decay),
      .average_rate = static_cast<float>(average_rate)};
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

}  // namespace locusfit
