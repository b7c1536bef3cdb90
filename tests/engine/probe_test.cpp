#include <gtest/gtest.h>

#include "engine/logistic.hpp"
#include "engine/random_case.hpp"

namespace locusfit {
namespace {

/// With the loss's slopes as weights, the probe's gradient sums to that of the first bias.
TEST(Probe, MatchesPredictionAndAutograd) {
  for (const std::string& architecture : architecture_names()) {
    SCOPED_TRACE(architecture);
    RandomCase random(RandomKey(11).at(architecture).bits());
    ModelSpec spec = random.model(architecture);
    if (spec.link == Link::SigmoidPair) spec.link = Link::Softmax;  // Its loss is not one logit's.
    const ModelState state = random.state(Plan(spec));
    Engine engine(Plan(spec), {.threads = 2}, state);
    const Plan& plan = engine.plan();
    const Batch batch = random.batch(plan, 9);

    for (Layer& layer : spec.layers) layer.activation.dropout = 0;
    Engine reference(Plan(spec), {.kind = EngineKind::Torch}, state);
    const std::vector<float> logits = reference.predict(batch);
    reference.differentiate(batch);
    std::vector<float> slopes;
    slopes.reserve(logits.size());
    for (std::size_t i = 0; i < logits.size(); ++i) {
      slopes.push_back(batch.weights[i / spec.labels] *
                       (probability(logits[i]) - batch.targets[i]));
    }

    const Sensitivity got = engine.probe(engine.first_layer(batch), slopes);
    const Block bias = plan.stages().front().bias;
    std::vector<float> sums(bias.size);
    for (std::size_t i = 0; i < got.gradient.size(); ++i) sums[i % bias.size] += got.gradient[i];
    EXPECT_LT(relative_error(got.logits, logits), 1e-5);
    EXPECT_LT(relative_error(sums, reference.gradient().subspan(bias.offset, bias.size)), 1e-4);
  }
}

}  // namespace
}  // namespace locusfit
