#include "engine/fused/loss.hpp"

#include "engine/logistic.hpp"

namespace locusfit::fused {
namespace {

/// Calls `body(index of the logit, offset of its first channel)`.
template <typename Body>
void for_each_logit(const Plan& plan, int width, const Body& body) {
  const Shape shape = plan.stages().back().output;
  const int classes = channels_per_label(plan.spec().link);
  std::size_t index = 0;
  for (std::size_t row = 0; row < static_cast<std::size_t>(shape.steps) * width; row += width) {
    for (int channel = 0; channel < shape.channels; channel += classes)
      body(index++, row + channel);
  }
}

}  // namespace

void read_logits(const Plan& plan, const float* output, int width, float* logits) {
  for_each_logit(plan, width, [&](std::size_t index, std::size_t at) {
    logits[index] = logit_of(plan.spec().link, output + at);
  });
}

void differentiate_logits(const Plan& plan, const float* weights, int width, float* d_output) {
  const Link link = plan.spec().link;
  for_each_logit(plan, width, [&](std::size_t index, std::size_t at) {
    d_output[at + channels_per_label(link) - 1] = weights[index];
    if (link == Link::Softmax) d_output[at] = -weights[index];
  });
}

double differentiate_loss(const Plan& plan, const Batch& batch, std::size_t sample,
                          const float* output, int width, float* d_output) {
  const Link link = plan.spec().link;
  const float* const targets = &batch.targets[sample * plan.logits_per_sample()];
  const float* const weights = &batch.weights[sample * plan.outputs()];
  const auto labels = static_cast<unsigned>(plan.spec().labels);
  double loss = 0;
  for_each_logit(plan, width, [&](unsigned index, std::size_t at) {
    const float weight = weights[labels == 1 ? index : index / labels];
    loss += differentiate_label(link, output + at, targets[index], weight, d_output + at);
  });
  return loss;
}

}  // namespace locusfit::fused
