#include "data_prep/split.hpp"

#include <gtest/gtest.h>

#include <set>

#include "data_prep/deal.hpp"
#include "genome/fasta.hpp"
#include "support/scratch.hpp"

namespace locusfit {
namespace {

TEST(Deal, GivesEveryPartItsShareOfEveryKind) {
  std::vector<Unit> units(2000);
  for (std::size_t index = 0; index < units.size(); ++index) {
    units[index] = {{0, 1 + RandomKey(index).below(9)}};
    if (index % 20 == 0) units[index][1] = 1;
  }
  const std::vector<double> shares = {0.7, 0.1, 0.2};
  const std::vector<int> parts = deal(units, shares, RandomKey(1));
  std::array<Unit, 3> dealt;
  for (std::size_t index = 0; index < units.size(); ++index) {
    for (const auto& [kind, count] : units[index]) dealt[parts[index]][kind] += count;
  }
  for (int part = 0; part < 3; ++part) {
    EXPECT_NEAR(dealt[part][0], shares[part] * 10'000, 150);
    EXPECT_NEAR(dealt[part][1], shares[part] * 100, 1);
  }
  EXPECT_NE(parts, deal(units, shares, RandomKey(2)));
}

TEST(Deal, AHugeUnitGoesToTheLargestPartAndARareKindToEvery) {
  std::vector<Unit> units(50, {{0, 1}});
  units[0] = {{0, 100}};
  units[1] = units[2] = {{1, 1}};
  for (int seed = 0; seed < 20; ++seed) {
    const std::vector<int> parts = deal(units, {0.1, 0.9}, RandomKey(seed));
    EXPECT_EQ(parts[0], 1);
    EXPECT_NE(parts[1], parts[2]);
  }
}

/// Three chromosomes, with stretches copied at random to other places and strands.
Genome repetitive_genome(const fs::path& path, RandomKey key) {
  constexpr int length = 3000;
  constexpr int stretch = 80;
  std::vector<Base> bases(3 * length);
  for (std::size_t place = 0; place < bases.size(); ++place) bases[place] = key.at(place).below(4);
  for (int copy = 0; copy < 12; ++copy) {
    const auto somewhere = [&](const char* end) {
      return std::span(bases).subspan(key.at(end).at(copy).below(bases.size() - stretch), stretch);
    };
    const std::vector<Base> copied(somewhere("from").begin(), somewhere("from").end());
    std::ranges::copy(copied, somewhere("to").begin());
    if (copy % 2 == 1) reverse_complement(somewhere("to"));
  }
  const std::string all = to_letters(bases);
  write_file(path, ">a\n" + all.substr(0, length) + "\n>b\n" + all.substr(length, length) +
                       "\n>c\n" + all.substr(2 * length));
  return Genome::read(path);
}

/// Tiles, scattered windows or sliding windows, by turns.
WindowSet random_windows(const fs::path& path, int seed) {
  const RandomKey key(seed);
  WindowSet set;
  set.schema = {.window = 20, .flank = int(key.at("flank").below(25)), .per_base = seed % 3 == 0};
  set.genome = repetitive_genome(path, key);
  for (int chromosome = 0; chromosome < 3; ++chromosome) {
    for (int start = 0; start < 2980;) {
      const RandomKey own = key.at("windows").at(chromosome).at(start);
      set.windows.push_back({chromosome, start, int(own.below(2))});
      start += std::array{20, 1 + int(own.at(0).below(150)), 9}[seed % 3];
    }
  }
  return set;
}

TEST(AssignSplits, NoShiftMakesAWindowOverlapOrCopyOneOfAnotherGroup) {
  const Scratch scratch;
  const World world;
  ThreadPool pool(2);
  for (int seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    WindowSet set = random_windows(scratch / "g.fa", seed);
    const std::size_t given = set.windows.size();
    const auto on_c = std::ranges::count(set.windows, 2, &Window::chromosome);
    SplitConfig config{.method = static_cast<SplitMethod>(seed / 3 % 3)};
    if (seed % 2 == 0) config.test_chromosomes = {"c"};
    if (seed % 4 == 0) config.valid_chromosomes = {"a"};
    assign_splits(config, seed, {world, pool}, set);

    std::map<int, Split> split_of;
    std::multimap<std::vector<Base>, int> groups_by_bases;
    std::map<std::pair<int, int>, std::set<int>> groups_by_place;
    for (const Window& window : set.windows) {
      ASSERT_EQ(split_of.emplace(window.group, window.split).first->second, window.split);
      auto bases = set.genome.fetch(window.chromosome, window.start, window.start + 20);
      groups_by_bases.emplace(bases, window.group);
      reverse_complement(bases);
      groups_by_bases.emplace(bases, window.group);
      for (int base = 0; base < 20; ++base) {
        groups_by_place[{window.chromosome, window.start + base}].insert(window.group);
      }
    }
    std::size_t shifts = 0;
    for (const Window& window : set.windows) {
      for (int shift = window.min_shift; shift <= window.max_shift; ++shift, ++shifts) {
        const std::int64_t start = window.start + shift;
        auto [copy, end] =
            groups_by_bases.equal_range(set.genome.fetch(window.chromosome, start, start + 20));
        for (; copy != end; ++copy) ASSERT_EQ(copy->second, window.group);
        for (const int base : {0, 19}) {
          for (const int group : groups_by_place[{window.chromosome, start + base}]) {
            ASSERT_EQ(group, window.group);
          }
        }
      }
    }

    // None of this is had by giving up windows (a fifth of the genome is copies), shifts or splits.
    EXPECT_GT(set.windows.size(), 0.65 * given);
    EXPECT_GT(shifts, 0.4 * set.schema.flank * set.windows.size());
    for (const Split split : all_splits) {
      EXPECT_GT(std::ranges::count(set.windows, split, &Window::split), 0);
    }
    if (seed % 2 == 0) {
      EXPECT_EQ(std::ranges::count(set.windows, Split::Test, &Window::split), on_c);
    }
  }
}

}  // namespace
}  // namespace locusfit
