#include "engine/engine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "engine/backend.hpp"
#include "engine/modules.hpp"

namespace locusfit {

namespace {

Probeable& probeable(Backend& backend) {
  Probeable* const network = backend.probeable();
  if (network == nullptr) throw Error("this needs the fused engine", "run it on the CPU");
  return *network;
}

}  // namespace

Engine::Engine(Plan plan, const EngineOptions& options, ModelState state, Peers peers)
    : plan_(std::move(plan)), steps_(state.steps) {
  for (const auto* values : {&state.parameters, &state.mean, &state.variance, &state.average}) {
    if (values->size() != plan_.parameter_count() &&
        (!values->empty() || values == &state.parameters)) {
      throw Error("the stored weights do not fit the model", "train the model again");
    }
  }
  const auto make = options.gpu ? make_gpu_backend : make_cpu_backend;
  backend_ = make(plan_, options, std::move(state), std::move(peers));
}

Engine::~Engine() = default;

const ModelState& Engine::state() const { return backend_->state(); }

std::vector<float> Engine::predict(const Batch& batch) {
  std::vector<float> logits(batch.size * plan_.logits_per_sample());
  if (batch.size > 0) backend_->predict(batch, logits);
  return logits;
}

std::vector<float> Engine::predict_sliding(const Batch& cover, int hop, std::size_t count) {
  std::vector<float> logits(count * plan_.logits_per_sample());
  if (!backend_->predict_sliding(cover, hop, logits)) logits.clear();
  return logits;
}

std::vector<float> Engine::first_layer(const Batch& batch) {
  const Shape raw = plan_.stages().front().raw;
  std::vector<float> values(batch.size * raw.steps * raw.channels);
  probeable(*backend_).first_layer(batch, values);
  return values;
}

Sensitivity Engine::probe(std::span<const float> values, std::span<const float> logit_weights) {
  Sensitivity result{std::vector<float>(logit_weights.size()), std::vector<float>(values.size())};
  probeable(*backend_).probe({values, logit_weights, result.logits, result.gradient});
  return result;
}

void Engine::step(const Batch& batch, const AdamSettings& adam) {
  backend_->differentiate(batch);
  backend_->sum_gradient();
  update(adam);
}

double Engine::take_loss() { return backend_->take_loss(); }

double Engine::differentiate(const Batch& batch) {
  backend_->differentiate(batch);
  return take_loss();
}

std::span<float> Engine::gradient() { return backend_->gradient(); }

void Engine::update(const AdamSettings& adam) {
  const auto steps = static_cast<double>(++steps_);
  // Early on the average is short, so that it does not trail far behind a model that learns fast.
  const double average_rate = std::max(1 - adam.average_decay, 10 / (steps + 9));
  const kernels::AdamUpdate update{
      .gradient_scale = 1,
      .beta1 = AdamStep::beta1,
      .beta2 = AdamStep::beta2,
      .epsilon = 1e-8F,
      .step_size = static_cast<float>(adam.learning_rate / (1 - std::pow(AdamStep::beta1, steps))),
      .variance_scale = static_cast<float>(1 / (1 - std::pow(AdamStep::beta2, steps))),
      .keep = static_cast<float>(1 - adam.learning_rate * adam.weight_decay),
      .average_rate = static_cast<float>(average_rate)};
  backend_->update({adam, steps_, update});
}

}  // namespace locusfit
