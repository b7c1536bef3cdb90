#include "data_prep/copies.hpp"

#include <gtest/gtest.h>

#include "data_prep/audit.hpp"
#include "data_prep/simulate.hpp"
#include "store/manifest.hpp"
#include "store/shard_file.hpp"
#include "support/scratch.hpp"

namespace locusfit {
namespace {

const Schema schema = {.window = 1000, .flank = 10, .labels = {"positive"}};

TEST(Fingerprint, ResemblesOnlyCloseCopies) {
  for (int seed = 0; seed < 30; ++seed) {
    const std::vector<Base> bases = random_shard({.window = 2000}, 1, RandomKey(seed)).bases;
    const auto from = [&](int start) { return Fingerprint(std::span(bases).subspan(start, 1000)); };
    const auto mutated_every = [&](std::size_t step) {
      std::vector<Base> copy(bases.begin(), bases.begin() + 1000);
      for (std::size_t place = 0; place < copy.size(); place += step) copy[place] ^= 1;
      reverse_complement(copy);
      return Fingerprint(copy);
    };
    EXPECT_TRUE(from(0).resembles(from(200)));
    EXPECT_TRUE(from(0).resembles(mutated_every(100)));
    EXPECT_FALSE(from(0).resembles(from(850)));
    EXPECT_FALSE(from(0).resembles(mutated_every(20)));
  }
}

/// Two unrelated windows in each of two splits, for a test to tie together.
class Audit : public testing::Test {
 protected:
  Audit() { test.groups = {2, 3}; }

  /// Copies the first training window, shifted, over the first test window.
  std::span<Base> copy_to_test(int shift) {
    const auto target = std::span(test.bases).subspan(schema.flank, schema.window);
    std::copy_n(&train.bases[schema.flank + shift], schema.window, target.begin());
    return target;
  }

  Leakage leakage() {
    Manifest manifest{.schema = schema, .chromosomes = {"chr1"}, .chromosome_lengths = {9000}};
    manifest.splits[0].shards = {write_shard(scratch / "train.h5", schema, train)};
    manifest.splits[2].shards = {write_shard(scratch / "test.h5", schema, test)};
    write_manifest(scratch.path(), manifest);
    ThreadPool pool(2);
    return audit(Dataset(scratch.path()), pool);
  }

  Scratch scratch;
  Shard train = random_shard(schema, 2, RandomKey(1));
  Shard test = random_shard(schema, 2, RandomKey(2));
};

TEST_F(Audit, FindsAnOverlapOnlyWhereAShiftReaches) {
  train.chromosomes[0] = test.chromosomes[0] = 0;
  test.starts[0] = 1004;
  test.min_shifts[0] = 0;
  train.max_shifts[0] = 4;
  EXPECT_EQ(leakage(), Leakage{});
  train.max_shifts[0] = 5;
  EXPECT_EQ(leakage(), Leakage{.overlaps = 1});
}

TEST_F(Audit, FindsCopiesUnderEveryShift) {
  copy_to_test(0);
  EXPECT_EQ(leakage(), Leakage{.repeats = 2});
  for (const int shift : {-10, 3, 10}) {
    copy_to_test(shift);
    EXPECT_EQ(leakage(), (Leakage{.repeats = 1, .near_duplicates = 1})) << shift;
    reverse_complement(copy_to_test(shift));
    EXPECT_EQ(leakage(), (Leakage{.reverse_complements = 1, .near_duplicates = 1})) << shift;
  }
  train.max_shifts[0] = 9;
  EXPECT_EQ(leakage(), Leakage{.near_duplicates = 2});
}

TEST_F(Audit, FindsAGroupInTwoSplits) {
  test.groups[1] = train.groups[0];
  EXPECT_EQ(leakage(), Leakage{.shared_groups = 2});
}

TEST_F(Audit, WindowsWithoutKnownBasesAreNotCopies) {
  std::ranges::fill(train.bases, unknown_base);
  std::ranges::fill(test.bases, unknown_base);
  EXPECT_EQ(leakage(), Leakage{});
}

TEST(RandomShard, IsSoundAndAsSparseAsRealTracks) {
  const Schema tiles = {
      .window = 5000, .per_base = true, .labels = {"z"}, .tracks = std::vector<TrackInfo>(1030)};
  const Scratch scratch;
  const ShardInfo info = write_shard(scratch / "a.h5", tiles, random_shard(tiles, 100));
  const Shard shard = read_shard(scratch.path(), {.schema = tiles}, info);
  EXPECT_EQ(info.positives, 50);
  EXPECT_EQ(shard.sites.runs.size(), 50);
  EXPECT_NEAR(shard.tracks.runs.size() / 100.0, 110, 4);
}

}  // namespace
}  // namespace locusfit
