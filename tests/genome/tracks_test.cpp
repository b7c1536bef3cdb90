#include <fmt/core.h>

#include "core/random.hpp"
#include "fixture.hpp"
#include "genome/interval_file.hpp"
#include "genome/score_writer.hpp"
#include "genome/track_store.hpp"

namespace locusfit {
namespace {

using Tracks = WithFiles;
using Scores = WithFiles;
using testing::ElementsAre;

const Chromosomes genome({"b", "a"}, {20'000, 8192});

std::vector<Interval> random_intervals(RandomKey key) {
  std::vector<Interval> intervals(key.below(40));
  for (std::size_t index = 0; index < intervals.size(); ++index) {
    const RandomKey own = key.at(index);
    const int chromosome = own.at(0).below(2);
    const std::int64_t start = own.at(1).below(genome.length(chromosome) / 8) * 8;
    const std::int64_t length = own.at(2).below(own.at(3).below(5) == 0 ? 1200 : 60) * 8;
    intervals[index] = {chromosome, start, std::min(start + length, genome.length(chromosome)),
                        std::array{-1.5F, 1.0F, 2.0F}[own.at(4).below(3)]};
  }
  return intervals;
}

/// The largest value over each base of [start, end), or 0.
std::vector<float> paint(const std::vector<Interval>& intervals, int chromosome, int start,
                         int end) {
  std::vector<float> values(end - start);
  for (const Interval& one : intervals) {
    if (one.chromosome != chromosome) continue;
    for (auto place = std::max<int>(one.start, start); place < std::min<int>(one.end, end);
         ++place) {
      float& value = values[place - start];
      value = value == 0 ? one.value : std::max(value, one.value);
    }
  }
  return values;
}

TEST(IntervalSet, AgreesWithPaintingEveryBase) {
  for (int seed = 0; seed < 50; ++seed) {
    const auto ones = random_intervals(RandomKey(seed).at(0));
    const auto others = random_intervals(RandomKey(seed).at(1));
    const IntervalSet rest = IntervalSet(ones).without(IntervalSet(others));
    const auto kept = paint(ones, 0, 0, 20'000);
    const auto removed = paint(others, 0, 0, 20'000);
    for (int base = 0; base < 20'000; ++base) {
      ASSERT_EQ(rest.overlaps({0, base, base + 1}), kept[base] != 0 && removed[base] == 0) << seed;
    }
  }
}

TEST_F(Tracks, AnyWindowHoldsTheLargestValueOverEachBase) {
  ThreadPool pool(2);
  for (int seed = 0; seed < 20; ++seed) {
    const RandomKey key(seed);
    std::vector<TrackFile> files;
    std::vector<std::vector<Interval>> tracks;
    for (int track = 0; track < 3; ++track) {
      std::string text;
      for (const Interval& row : tracks.emplace_back(random_intervals(key.at(track)))) {
        text += fmt::format("{} {} {} {}\n", genome.name(row.chromosome), row.start, row.end,
                            row.value);
      }
      files.push_back({"", file(fmt::format("{}.bg", track), text)});
    }
    const TrackStore store(files, genome, pool, {}, /*segment_runs=*/1 + key.below(100));
    for (int window = 0; window < 20; ++window) {
      const int chromosome = window % 2;
      const int start = static_cast<int>(key.at("start").at(window).below(21'000)) - 500;
      const int end = start + 1 + key.at("end").at(window).below(9000);
      std::vector<locusfit::Run> runs;
      store.append_runs(chromosome, start, end, runs);
      std::vector<Interval> found;  // With the channel as the chromosome.
      for (const auto& run : runs) {
        const Interval next = {run.channel, run.start, run.end, run.value};
        ASSERT_TRUE(run.start >= 0 && run.start < run.end && run.end <= end - start);
        ASSERT_TRUE(found.empty() || (found.back() < next && !found.back().absorb(next)));
        found.push_back(next);
      }
      for (int track = 0; track < 3; ++track) {
        ASSERT_TRUE(paint(found, track, 0, end - start) ==
                    paint(tracks[track], chromosome, start, end))
            << "seed " << seed << ", window " << window;
      }
    }
  }
}

TEST_F(Tracks, AreNamedAfterTheirFilesWhereverTheyAreListed) {
  file("set/H2A.Z.bedGraph.gz", "");
  file("set/README", "");
  file("set/.hidden.bed", "");
  file("more/c d.bw", "");
  const auto tracks = find_tracks({file("more/list.txt", "# mine\r\n\"c d.bw\"\r\n\r\n"),
                                   scratch / "set", file("a;b.narrowPeak", "")});
  const auto named = [](const char* name) { return testing::Field(&TrackFile::name, name); };
  EXPECT_THAT(tracks, ElementsAre(named("H2A.Z"), named("a;b"), named("c d")));
  EXPECT_THAT(select_tracks(tracks, {"c d", "H2A.Z"}), ElementsAre(named("c d"), named("H2A.Z")));
  EXPECT_THAT([&] { select_tracks(tracks, {"a;b", "CTCF"}); }, refuses("missing: CTCF"));
  EXPECT_THAT([&] { find_tracks({file("x.bed", ""), file("x.bw", "")}); },
              refuses("same track name"));
  EXPECT_THAT([&] { find_tracks({file("list", "\ngone.bw\n")}); }, refuses("list:2"));
}

TEST_F(Tracks, AListOfNamesPicksAmongTheOthers) {
  for (const char* name : {"set/H2A.Z.bw", "set/a;b.bed.gz", "set/c.bed.bw", "set/d.bg"}) {
    file(name, "");
  }
  const std::string names = "\uFEFF# the best\r\nc.bed\r\n\r\n\"a;b\"\r\nH2A.Z \r\nc.bed";
  const auto named = [](const char* name) { return testing::Field(&TrackFile::name, name); };
  const auto picked = ElementsAre(named("H2A.Z"), named("a;b"), named("c.bed"));
  EXPECT_THAT(find_tracks({file("picks", names), scratch / "set"}), picked);
  EXPECT_THAT(find_tracks({file("set/picks", names)}), picked);
  EXPECT_THAT(read_track_names(scratch / "picks", {"c.bed"}), ElementsAre("c.bed", "a;b", "H2A.Z"));
  EXPECT_THAT(read_track_names(file("paths", "set/d.bg\n")), ElementsAre("d"));
  EXPECT_THAT(
      [&] { find_tracks({scratch / "set", file("picks", "d\nH2A\n")}); },
      refuses("picks:2: this file was read as a list of tracks, but there is no track 'H2A'"));
}

TEST_F(Tracks, StrandsArePairedByWholeWords) {
  EXPECT_THAT(strand_mates({{"gro_Plus_1"},
                            {"CTCF"},
                            {"gro_Minus_1"},
                            {"x.fwd"},
                            {"surplus"},
                            {"surminus"},
                            {"rna_+"},
                            {"rna_-"}}),
              ElementsAre(2, 1, 0, 3, 4, 5, 7, 6));
}

TEST_F(Scores, ComeBackFromBigWigAndBedGraph) {
  // More chromosomes, and so more blocks, than one node of a bigWig's trees holds.
  Chromosomes many;
  std::vector<Interval> scores;
  for (int index = 0; index < 600; ++index) {
    many.add(fmt::format("contig{}", index), 30'000, {}, 0);
    for (int start = 0; start < (index % 200 == 1 ? 30'000 : index % 3 * 6); start += 3) {
      scores.push_back({index, start, start + 2, float(RandomKey(start).at(index).uniform())});
    }
  }
  for (const char* name : {"a.bw", "a.bedGraph", "a.bg.gz"}) {
    for (const auto& written : {scores, {}}) {
      const auto writer = ScoreWriter::create(scratch / name, many, 0.5F);
      for (const Interval& score : written) writer->add(score);
      writer->publish();
      EXPECT_TRUE(read_intervals(scratch / name, many, IntervalUse::Signal).intervals == written)
          << name;
    }
  }
  const std::string whole = read_file(scratch / "a.bw");
  const fs::path cut = file("cut.bw", whole.substr(0, whole.size() - 1));
  EXPECT_THAT([&] { read_intervals(cut, many, IntervalUse::Signal); }, refuses("cut short"));
}

TEST_F(Scores, CallsAreTheStretchesThatReachTheThreshold) {
  const auto writer = ScoreWriter::create(scratch / "a.bed", genome, 0.5F);
  for (const Interval& score : std::vector<Interval>{
           {0, 0, 4, 0.5F}, {0, 4, 8, 0.75F}, {0, 8, 9, 0.25F}, {0, 9, 12, 1}, {1, 12, 13, 1}}) {
    writer->add(score);
  }
  EXPECT_FALSE(fs::exists(scratch / "a.bed"));
  writer->publish();
  EXPECT_EQ(read_file(scratch / "a.bed"),
            "b\t0\t8\t0.75\t750\nb\t9\t12\t1\t1000\na\t12\t13\t1\t1000\n");
}

TEST_F(Scores, AnUnfinishedFileLeavesNothing) {
  for (const char* name : {"a.bw", "a.bed"}) {
    ScoreWriter::create(scratch / name, genome, 0)->add({0, 0, 4, 0.5F});
  }
  EXPECT_TRUE(fs::is_empty(scratch.path()));
  EXPECT_THROW(score_format("a.tsv"), UsageError);
  EXPECT_THROW(score_format("a.bw.gz"), UsageError);
}

}  // namespace
}  // namespace locusfit
