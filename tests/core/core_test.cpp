#include <gtest/gtest.h>

#include <atomic>
#include <fstream>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "core/thread_pool.hpp"
#include "support/scratch.hpp"

namespace locusfit {
namespace {

TEST(InputError, NamesFileLineCauseAndFix) {
  EXPECT_STREQ(InputError("a.bed", 17, "bad end", "mend it").what(), "a.bed:17: bad end; mend it");
}

TEST(StagedPath, LeavesNothingUnlessPublished) {
  const Scratch scratch;
  {
    const StagedPath staged(scratch / "out");
    std::ofstream(staged.path()) << "half";
    EXPECT_FALSE(fs::exists(scratch / "out"));
    EXPECT_TRUE(is_vacant(scratch.path()));
  }
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST(StagedPath, NeverReplacesAFolderWithContent) {
  const Scratch scratch;
  write_file(scratch / "out/precious", "keep");
  StagedPath staged(scratch / "out/");
  fs::create_directory(staged.path());
  EXPECT_THROW(staged.publish(), InputError);
  EXPECT_EQ(read_file(scratch / "out/precious"), "keep");
}

TEST(RandomKey, IsUniformAndDependsOnEveryIndex) {
  std::set<std::uint64_t> seen;
  double sum = 0;
  for (int epoch = 0; epoch < 100; ++epoch) {
    for (int sample = 0; sample < 100; ++sample) {
      const RandomKey key = RandomKey(1).at(epoch).at(sample);
      seen.insert(key.bits());
      sum += key.uniform();
    }
  }
  EXPECT_EQ(seen.size(), 10000U);
  EXPECT_NEAR(sum / 10000, 0.5, 0.01);
}

TEST(ThreadPool, VisitsEveryItemOnceInEveryRound) {
  ThreadPool pool(3);
  std::vector<std::atomic<int>> visits(50);
  for (int round = 0; round < 200; ++round) pool.for_each(50, [&](std::size_t i) { ++visits[i]; });
  for (const auto& count : visits) EXPECT_EQ(count, 200);
}

TEST(ThreadPool, RethrowsTheLowestItemsError) {
  ThreadPool pool(4);
  try {
    pool.for_each(100, [](std::size_t item) {
      if (item >= 7) throw std::runtime_error(std::to_string(item));
    });
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "7");
  }
}

}  // namespace
}  // namespace locusfit
