#include "baselines/features.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

namespace locusfit {
namespace {

using testing::ElementsAre;

void add_window(Shard& shard, std::string_view letters, bool positive, std::int64_t group) {
  shard.names.emplace_back(letters);
  shard.groups.push_back(group);
  for (const char letter : letters) shard.bases.push_back(base_letters.find(letter));
  shard.labels.push_back(positive ? 1 : 0);
  for (RunLists* lists : {&shard.tracks, &shard.sites, &shard.masked}) lists->finish_window();
}

TEST(Features, CountTheUnshiftedWindowAndSummariseItsTracks) {
  const Schema schema{
      .window = 8, .flank = 2, .labels = {"x"}, .tracks = {{"a", 0.5F}, {"b", 1, 1}}};
  Shard shard;
  shard.tracks.runs = {{0, 4, 0, 8}, {6, 8, 0, 4}, {10, 12, 1, 9}};
  add_window(shard, "GGAAACNTTTGG", true, 0);
  const ShardSet windows(schema, shard);
  const TrainingSample sample(windows, 10, 2);
  const auto row_of = [&](FeatureKind kind, int k) {
    const Features features({kind, k}, sample);
    std::vector<float> values(features.columns());
    features.fill(shard, 0, values);
    return values;
  };
  EXPECT_THAT(row_of(FeatureKind::CommonKmers, 2), ElementsAre(2, 2, 1, 4, 1.5, 0, 0));
  EXPECT_THAT(row_of(FeatureKind::MergedKmers, 1),
              ElementsAre(std::log(7.0F), std::log(2.0F), 4, 1.5, 0, 0));
}

TEST(TrainingSample, KeepsTheRareClassAndEachGroupInOneFold) {
  const Schema schema{.window = 1, .labels = {"x"}};
  Shard shard;
  for (int i = 0; i < 1000; ++i) add_window(shard, "A", i % 20 == 0, i / 3);
  const ShardSet windows(schema, shard);
  const TrainingSample sample(windows, 240, 5);
  ASSERT_EQ(sample.size(), 240);
  EXPECT_NEAR(sample.log_odds_shift(), std::log(950.0 / 190), 1e-6);

  ThreadPool pool(1);
  std::map<std::int64_t, int> fold_of_group;
  std::vector<int> positives(5);
  double rows = 0;
  sample.for_each(pool, [&](const Shard& from, std::size_t row, std::size_t place) {
    const int fold = sample.folds()[place];
    EXPECT_EQ(fold_of_group.emplace(from.groups[row], fold).first->second, fold);
    positives[fold] += sample.labels(0)[place];
    rows += static_cast<double>(row);
  });
  EXPECT_THAT(positives, testing::Each(10));
  EXPECT_NEAR(rows / 240, 500, 60);
}

}  // namespace
}  // namespace locusfit
