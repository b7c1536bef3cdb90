#include "interpret/attribution.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "core/log.hpp"
#include "engine/random_case.hpp"
#include "infer/ensemble_scorer.hpp"
#include "interpret/kernel_survey.hpp"

namespace locusfit {
namespace {

ModelSpec embedding_model() {
  return build_model({.architecture = "2layerCNN", .kernels = {7}, .kmer = 4}, {150}, 2);
}

/// Two random networks that average both strands, and two positive windows. The first two tracks
/// are each other's strand mates.
struct Case {
  explicit Case(const std::string& architecture) : random(RandomKey(3).at(architecture).bits()) {
    const Plan plan(architecture == "words" ? embedding_model() : random.model(architecture));
    const InputShape& input = plan.input();
    Schema& schema = windows.schema = {.window = input.length, .has_sequence = input.has_sequence};
    schema.labels.resize(plan.spec().labels);
    for (int track = 0; track < input.tracks; ++track) {
      const int mate = track < 2 && input.tracks > 1 ? 1 - track : track;
      schema.tracks.push_back({std::to_string(track), 0.5, mate});
    }
    const Thresholds thresholds{std::vector<float>(schema.labels.size()),
                                std::vector<float>(schema.labels.size())};
    for (int member = 0; member < 2; ++member) {
      members.push_back({plan.spec(), schema, true, thresholds, random.state(plan).parameters});
    }
    const Batch batch = random.batch(plan, 2);
    windows.shard = {.names = {"a", "b"},
                     .bases = batch.bases,
                     .labels = {1, 1},
                     .tracks = batch.tracks,
                     .sites = {{{3, 12}, {20, 21}}, {0, 1, 2}}};
    label = schema.labels.size() - 1;
  }

  [[nodiscard]] double score(const Shard& shard, std::size_t row) const {
    EnsembleScorer scorer(Ensemble(members), windows.schema, {});
    return focused_score(scorer.score(shard, {row, row + 1}),
                         focus_weights(windows.shard.sites[row], scorer.positions()), label);
  }

  MutedThread quiet;
  RandomCase random;
  std::vector<SavedModel> members;
  Windows windows;
  std::size_t label = 0;
  ThreadPool pool{2};
};

class EachArchitecture : public testing::TestWithParam<std::string> {};

TEST_P(EachArchitecture, IntegratedGradientsAddUpToTheScore) {
  Case test(GetParam());
  const Ensemble model(test.members);
  const std::vector<Attribution> found =
      integrate_gradients({model, test.windows, test.label}, 300, test.pool);
  for (std::size_t row = 0; row < 2; ++row) {
    const Attribution& one = found[row];
    const double tracks = std::accumulate(one.tracks.begin(), one.tracks.end(), 0.0);
    double sum = tracks;
    double size = 0;
    for (const float share : one.tracks) size += std::abs(share);
    for (std::size_t i = 0; const Base base : test.windows.shard.stored_bases(row)) {
      const float share = base == unknown_base ? 0 : one.bases[i][base];
      sum += share;
      size += std::abs(share);
      ++i;
    }
    EXPECT_GT(size, 1e-4);
    EXPECT_NEAR(sum, test.score(test.windows.shard, row) - one.baseline, 2e-3 * size + 1e-4);
    EXPECT_NEAR(std::accumulate(one.profiles.begin(), one.profiles.end(), 0.0), tracks,
                1e-4 * size);
  }
}

TEST_P(EachArchitecture, GradientImportanceIsTheEffectOfAmplifyingTheKernels) {
  Case test(GetParam());
  if (!test.windows.schema.has_sequence || GetParam() == "words") return;
  const Stage stage = Plan(test.members[0].spec).stages().front();
  const std::vector<KernelMotif> kernels =
      survey_kernels(Ensemble(test.members), test.windows, test.label, test.pool);
  ASSERT_EQ(kernels.size(), 2 * stage.width);
  const auto strongest = std::ranges::max_element(kernels, {}, [](const KernelMotif& kernel) {
    return std::abs(kernel.gradient_in_positives);
  });
  const auto [member, kernel] =
      std::div(static_cast<int>(strongest - kernels.begin()), stage.width);

  const std::vector<float> weights = test.members[member].weights;
  const auto amplified = [&](float factor) {
    std::vector<float>& changed = test.members[member].weights = weights;
    for (const Block block :
         {stage.weight, stage.track_first == 0 ? stage.track_weight : Block()}) {
      for (std::size_t i = kernel; i < block.size; i += stage.width)
        changed[block.offset + i] *= factor;
    }
    changed[stage.bias.offset + kernel] *= factor;
    return (test.score(test.windows.shard, 0) + test.score(test.windows.shard, 1)) / 2;
  };
  const double slope = (amplified(1.002) - amplified(0.998)) / 0.004;
  EXPECT_NEAR(strongest->gradient_in_positives, slope, 0.05 * std::abs(slope));
}

TEST_P(EachArchitecture, MutagenesisScoresWhatItSays) {
  Case test(GetParam());
  const Ensemble model(test.members);
  EnsembleScorer scorer(model, test.windows.schema, {});
  const Attribution found = mutate({model, test.windows, test.label}, 6, scorer)[0];
  const double unchanged = test.score(test.windows.shard, 0);
  int mutated = 0;
  for (std::size_t place = 0; place < found.bases.size(); ++place) {
    if (found.bases[place] == std::array<float, 4>{}) continue;
    Shard shard = test.windows.shard;
    const Base before = std::exchange(shard.bases[place], (shard.bases[place] + 1) % 4);
    EXPECT_NEAR(found.bases[place][shard.bases[place]] - found.bases[place][before],
                test.score(shard, 0) - unchanged, 1e-5);
    ++mutated;
  }
  EXPECT_NEAR(mutated, found.bases.empty() ? 0 : 5, 1);
  for (int track = 0; track < std::ssize(found.tracks); ++track) {
    Shard shard = test.windows.shard;
    for (locusfit::Run& run : shard.tracks.runs) run.value *= run.channel == track ? 0 : 1;
    EXPECT_NEAR(found.tracks[track], unchanged - test.score(shard, 0), 1e-5);
  }
}

INSTANTIATE_TEST_SUITE_P(Attribution, EachArchitecture,
                         testing::Values("1layerCNN", "3layerCNN_LSTM", "2layerCNN_Dense", "zdna",
                                         "zdna-cnn", "zdna-window", "zdna-track", "words"));

}  // namespace
}  // namespace locusfit
