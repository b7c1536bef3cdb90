#include "sweep/folds.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "core/error.hpp"

namespace locusfit {
namespace {

const Schema schema = {.window = 4, .labels = {"site"}, .tracks = {{"track"}}};

/// Window n is in group n / 3, positive if n is even, and has a track of height n + 1.
Shard windows(int first, int end) {
  Shard shard;
  for (int number = first; number < end; ++number) {
    shard.names.push_back(std::to_string(number));
    shard.chromosomes.push_back(-1);
    shard.starts.push_back(number);
    shard.groups.push_back(number / 3);
    shard.min_shifts.push_back(0);
    shard.max_shifts.push_back(0);
    shard.bases.insert(shard.bases.end(), 4, number % 4);
    shard.labels.push_back(number % 2 == 0 ? 1 : 0);
    shard.tracks.runs.push_back({0, 4, 0, static_cast<float>(number + 1)});
    for (RunLists* lists : {&shard.tracks, &shard.sites, &shard.masked}) lists->finish_window();
  }
  return shard;
}

std::vector<int> numbers_in(const ShardSet& set) {
  std::vector<int> numbers;
  for (std::size_t index = 0; index < set.shards(); ++index) {
    const auto shard = set.load(index);
    for (std::size_t row = 0; row < shard->size(); ++row) {
      const int number = numbers.emplace_back(std::stoi(shard->names[row]));
      EXPECT_EQ(shard->stored_bases(row)[0], number % 4);
      EXPECT_EQ(shard->tracks[row][0].value, number + 1);
    }
  }
  EXPECT_EQ(numbers.size(), set.samples());
  return numbers;
}

const TrainingData data = {"", "", {schema, windows(0, 90)}, {schema, windows(90, 120)}};

TEST(Folds, ScoreEveryWindowOnceAndNeverPartAGroup) {
  const Folds folds(data, 5);
  std::multiset<int> scored;
  for (int fold = 0; fold < 5; ++fold) {
    const auto parts = folds.hold_out(fold, 0);
    std::map<int, const ShardSet*> homes;
    std::size_t total = 0;
    for (const ShardSet* part :
         {&parts->training.train, &parts->training.valid, &parts->held_out}) {
      for (const int number : numbers_in(*part)) {
        EXPECT_EQ(homes.emplace(number / 3, part).first->second, part);
        if (part == &parts->held_out) scored.insert(number);
        ++total;
      }
    }
    EXPECT_EQ(total, 120);
    EXPECT_NEAR(parts->held_out.info().positives(), 12, 2);
  }
  EXPECT_EQ(scored.size(), 120);
  EXPECT_EQ(std::set(scored.begin(), scored.end()).size(), 120);
}

TEST(Folds, ScaleTracksByTheTrainingFoldsAlone) {
  const Folds folds(data, 3);
  const auto parts = folds.hold_out(0, 0);
  const std::vector<int> training = numbers_in(parts->training.train);
  double squares = 0;
  for (const int number : training) squares += std::pow(number + 1, 2);
  EXPECT_FLOAT_EQ(parts->held_out.schema().tracks[0].scale, std::sqrt(training.size() / squares));
}

TEST(Folds, RefuseMoreFoldsThanGroups) { EXPECT_THROW(Folds(data, 41), InputError); }

}  // namespace
}  // namespace locusfit
