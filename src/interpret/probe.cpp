#include "interpret/probe.hpp"

namespace locusfit {

NetworkProbe::NetworkProbe(const SavedModel& model, const Schema& data)
    : model_(model),
      engine_(Plan(model.spec), {}, {model.weights}),
      encoder_(engine_.plan(), model.schema, data) {}

Batch NetworkProbe::input(const Shard& shard, std::size_t row, bool reversed) const {
  Batch batch;
  encoder_.add_input(batch, {.shard = shard, .row = row, .reversed = reversed});
  return batch;
}

std::vector<float> NetworkProbe::logit_weights(std::span<const float> focus, std::size_t label,
                                               bool reversed) const {
  const Plan& plan = engine_.plan();
  std::vector<float> weights(plan.logits_per_sample());
  const auto positions = static_cast<int>(focus.size());
  for (int base = 0; base < positions; ++base) {
    const std::size_t output = plan.output_of_base(reversed ? positions - 1 - base : base);
    weights[output * plan.spec().labels + label] += focus[base] / static_cast<float>(strands());
  }
  return weights;
}

}  // namespace locusfit
