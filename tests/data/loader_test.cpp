#include "data/loader.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "data/random_windows.hpp"

namespace locusfit {
namespace {

/// 300 windows with ids from 1, in six shards of which two fill a pool.
class Loading : public testing::Test {
 protected:
  static SplitInfo info() { return {.shards = std::vector<ShardInfo>(6, {"", 50, 10, 100})}; }

  static int id_of(const Batch& batch, std::size_t i) {
    return static_cast<int>(batch.tracks[i].front().value / 2);
  }

  Schema schema = tile_schema();
  Plan plan = small_plan("zdna-window", schema);
  ShardSet shards{
      schema, info(),
      [&](std::size_t i) { return random_tiles(schema, 1 + 50 * static_cast<int>(i), 50); }, 0};
  LoaderSettings settings{
      .augment = {.shift = 5, .reverse_complement = true}, .batch = 23, .pool_bytes = 200};
};

TEST_F(Loading, AnEpochHasEveryWindowOnceInItsOwnOrder) {
  Loader loader(plan, shards, settings);
  std::vector<std::vector<int>> orders(2);
  for (int epoch = 0; epoch < 2; ++epoch) {
    for (std::size_t step = 0; step < loader.steps_per_epoch(); ++step) {
      const Batch& batch = loader.batch(epoch, step);
      for (std::size_t i = 0; i < batch.size; ++i) orders[epoch].push_back(id_of(batch, i));
    }
    EXPECT_EQ(orders[epoch].size(), 300);
    EXPECT_EQ(std::set(orders[epoch].begin(), orders[epoch].end()).size(), 300);
  }
  EXPECT_NE(orders[0], orders[1]);
}

TEST_F(Loading, RanksJoinIntoTheSingleRanksBatchFromAnyStep) {
  Loader single(plan, shards, settings);
  for (std::size_t step = 0; step < single.steps_per_epoch(); ++step) {
    Batch joined;
    for (int rank = 0; rank < 3; ++rank) {  // The last batch has one window, so two are empty.
      LoaderSettings mine = settings;
      mine.rank = rank;
      mine.ranks = 3;
      const Batch part = Loader(plan, shards, mine).batch(4, step);
      const auto join = [](auto& all, const auto& more) {
        all.insert(all.end(), more.begin(), more.end());
      };
      join(joined.bases, part.bases);
      join(joined.weights, part.weights);
      join(joined.dropout_keys, part.dropout_keys);
    }
    const Batch& whole = single.batch(4, step);
    EXPECT_EQ(joined.bases, whole.bases);
    EXPECT_EQ(joined.weights, whole.weights);
    EXPECT_EQ(joined.dropout_keys, whole.dropout_keys);
  }
}

TEST_F(Loading, ShiftsUseAllOfTheirRangeAndNoMore) {
  settings.augment.reverse_complement = false;
  const Shard all = random_tiles(schema, 1, 300);
  Loader loader(plan, shards, settings);
  std::set<int> seen;
  for (std::size_t step = 0; step < loader.steps_per_epoch(); ++step) {
    const Batch& batch = loader.batch(0, step);
    for (std::size_t i = 0; i < batch.size; ++i) {
      const std::size_t row = id_of(batch, i) - 1;
      const auto stored = all.stored_bases(row);
      const auto window = std::span(batch.bases).subspan(i * schema.window, schema.window);
      const auto shift =
          std::ranges::search(stored, window).begin() - stored.begin() - schema.flank;
      EXPECT_GE(shift, all.min_shifts[row]);
      EXPECT_LE(shift, all.max_shifts[row]);
      seen.insert(static_cast<int>(shift));
    }
  }
  EXPECT_EQ(seen, (std::set{-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5}));
}

TEST_F(Loading, MutationChangesItsShareOfTheKnownBases) {
  settings.batch = 300;
  const std::vector<Base> plain = Loader(plan, shards, settings).batch(0, 0).bases;
  settings.augment.mutation = 0.2;
  const std::vector<Base> mutated = Loader(plan, shards, settings).batch(0, 0).bases;
  double known = 0;
  double changed = 0;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    EXPECT_EQ(plain[i] == unknown_base, mutated[i] == unknown_base);
    known += plain[i] != unknown_base;
    changed += plain[i] != mutated[i];
  }
  // Two draws can hit one place, and one draw in four gives the base that was there.
  EXPECT_NEAR(changed / known, 0.75 * (1 - std::exp(-0.2)), 0.015);
}

TEST_F(Loading, DrawnNegativesWeighAsMuchAsAllOfThem) {
  settings.augment.negatives_per_positive = 1;
  settings.batch = 1000;
  Loader loader(plan, shards, settings);
  const Batch& batch = loader.batch(0, 0);
  EXPECT_EQ(batch.size, 120);
  std::map<bool, double> weights;
  for (std::size_t i = 0; i < batch.size; ++i)
    weights[id_of(batch, i) % 5 == 0] += batch.weights[i];
  EXPECT_NEAR(weights[true], 0.2, 1e-6);
  EXPECT_NEAR(weights[false], 0.8, 1e-6);
}

}  // namespace
}  // namespace locusfit
