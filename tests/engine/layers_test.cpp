#include <gtest/gtest.h>

#include <numeric>

#include "engine/self_test.hpp"
#include "kernels/kernels.hpp"
#include "support/embedding_and_mean.hpp"

namespace locusfit {
namespace {

TEST(EmbeddingAndMean, MatchAutograd) {
  for (int seed = 0; const auto* set : kernels::available_sets()) {
    RandomCase random(++seed);
    for (const ModelSpec& model : models_with_embedding_and_mean(random)) {
      EXPECT_EQ(find_deviation(Plan(model), {.threads = seed, .kernels = set}, random), "")
          << set->name;
    }
  }
}

TEST(EmbeddingAndMean, CountWordsWithoutThoseThatHoldAnUnknownBase) {
  const Plan plan(build_model({.architecture = "1layerCNN",
                               .kernels = {1},
                               .pool = 1,
                               .pool_stride = 1,
                               .kmer = 2,
                               .head = "mean"},
                              {6}, 1));
  ModelState state{std::vector<float>(plan.parameter_count())};
  std::iota(state.parameters.begin(), state.parameters.begin() + 16, 0.0F);  // AA is 0, TT is 15.
  state.parameters[plan.stages().back().weight.offset] = 1;
  Batch batch{.size = 1, .bases = {0, 1, 3, unknown_base, 2, 0}};
  batch.tracks.finish_window();
  EXPECT_FLOAT_EQ(Engine(plan, {}, state).predict(batch).at(0), (1 + 7 + 8) / 5.0F);  // AC, CT, GA
}

}  // namespace
}  // namespace locusfit
