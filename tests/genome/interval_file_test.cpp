#include "genome/interval_file.hpp"

#include "fixture.hpp"

namespace locusfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Bed : public WithFiles {
 protected:
  IntervalFile read(const std::string& text) { return read_intervals(file("a.bed", text), genome); }

  std::vector<float> values(const std::string& name, const std::string& text) {
    std::vector<float> found;
    const auto signal = read_intervals(file(name, text), genome, IntervalUse::Signal);
    found.reserve(signal.intervals.size());
    for (const Interval& interval : signal.intervals) found.push_back(interval.value);
    return found;
  }

  const Chromosomes genome{{"chr1", "chr2", "open"}, {200'000'000, 5000, 0}};
};

TEST_F(Bed, EveryWayOfSavingItGivesTheSameIntervals) {
  for (const char* text : {
           "chr1\t100000\t101000\nchr2\t0\t2000\n",
           "\uFEFFchr1\t100000\t101000\r\n\r\nchr2\t0\t2000",
           "browser hide all\ntrack name=\"a b\"\n# note\nchr1 100000 101000\ntrack\nchr2 0 2000\n",
           "My sites, 2019\n\nchrom\tstart\tend\n\tbp\tbp\nchr1\t100000\t101000\nchr2\t0\t2000\n",
           "  chr1   100000\t 101000 \nchr2 \t0 2000\t\n",
           "chr1,100000.0,101000.0\n,,\nchr2, 0, 2000.0,\n",
           "\"chr1\";\"100000\";101000,0;\"a;b\"\n;;\nchr2;0;2000\n",
           "chr1\t100,000\t101,000\nchr2\t0\t2,000\n",
           "chr1\t1e+05\t1.010000e+05\nchr2\t0\t2e3\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",\"1\",1e+05,101000\n\"2\",\"2\",0,2000\n",
           "\"V1\" \"V2\" \"V3\"\n\"1\" \"1\" 1e+05 101000\n\"2\" \"2\" 0 2000\n",
           "\"1\" \"chr1\" 1e+05 101000\n\"2\" \"chr2\" 0 2000\n",
           "\t0\t1\t2\n0\t1\t100000\t101000\n1\t2\t0\t2000\n",
           "name\tchr\tstart\tend\npeak 1\t1\t100000\t101000\npeak 2\t2\t0\t2000\n",
           "chr1\t100000\t101000\n\uFEFFchr2\t0\t2000\nTotal\t100000\t103000\n",
           "chr1,100000,101000\nSubtotal,,1000\nchr2,0,2000\n,Grand total:,3000\n",
           "name,chr,start,end\ntotal RNA,1,100000,101000\nsum,2,0,2000\n",
           "seqnames start end width strand\nchr1 100001 101000 1000 *\nchr2 1 2000 2000 +\n",
           "chr start end width\nchr1 100000 101000 1000\nchr2 0 2000 2000\n",
           "0,1,2\nchr1,100000,101000\nchr2,0,2000\n",
           "name,End,Start,Chromosome\nx,101000,100000,chr1\ny,2000,0,chr2\n",
           "chr2\t0\t2000\ta b\t7\t-\t0\t9\t0,0,0\t1\t2000,\t0,\nchr1 1e5 101000\n2 0 2000\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_THAT(read(text).intervals,
                ElementsAre(Interval{0, 100'000, 101'000}, Interval{1, 0, 2000}));
  }
}

TEST_F(Bed, AnExponentIsTakenOnlyIfNoDigitWasLost) {
  EXPECT_THAT(read("chr1\t1.5e+07\t1.25e+08\n").intervals,
              ElementsAre(Interval{0, 15'000'000, 125'000'000}));
  for (const std::string rounded : {"1.23457e+06", "1.2345e+06", "1.25E+08"}) {
    EXPECT_THAT([&] { read("chr1\t0\t" + rounded); }, refuses("has been rounded"));
  }
}

TEST_F(Bed, ABadRowIsRefusedAtTheTopOrFurtherDown) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"chr1\t5000.5\t6000", "start '5000.5' is not a whole"},
      {"chr1\t-5\t10", "start '-5' is negative"},
      {"chr1\t10\t5", "end 5 is before start 10"},
      {"chr1\tNA\tNA", "start 'NA'"},
      {"chr1\t10", "'chr1 10' has no end"},
      {"chr1\t1\t12.000", "in '12.000', '.' may mark thousands"},
      {"chr1\t1\t99999999999999999999", "end '99999999999999999999' is above"},
      {"chr2\t4000\t5001", "end 5001 is past the end of chr2 (5000)"}};
  for (const auto& fault : cases) {
    EXPECT_THAT([&] { read(fault.first); }, refuses("a.bed:1: " + fault.second));
    EXPECT_THAT([&] { read("chr1\t1\t2\n\n" + fault.first); }, refuses("a.bed:3: " + fault.second));
  }
  EXPECT_THAT([&] { read(">a\nACGT\n"); }, refuses("a.bed:1: '>a' is not an interval"));
}

TEST_F(Bed, ChromosomesAreMatchedOrCounted) {
  const IntervalFile some = read("1\t0\t1\nchr9\t0\t1\nchr9\t1\t2\nopen\t0\t4000000000\n");
  EXPECT_THAT(some.intervals, ElementsAre(Interval{0, 0, 1}, Interval{2, 0, 4'000'000'000}));
  EXPECT_THAT(some.notes, ElementsAre(HasSubstr("1 as chr1"), HasSubstr("chr9 2")));
  EXPECT_THAT([&] { read("chr9\t0\t1\n"); }, refuses("(chr9) is in the genome (chr1, chr2"));
}

TEST_F(Bed, TheFormatSaysWhichColumnIsTheValue) {
  const std::string row = "chr1\t0\t9\t4\t5\t.\t7e0\t8\t9\n";
  EXPECT_THAT(values("a.bedGraph", row), ElementsAre(4));
  EXPECT_THAT(values("a.bed", row), ElementsAre(5));
  EXPECT_THAT(values("a.narrowPeak", row), ElementsAre(7));
  EXPECT_THAT(values("a.BROADPEAK", row), ElementsAre(7));
  EXPECT_THAT(values("a.bed", "chr1\t0\t9\nchr1\t9\t10\tx\t0\n"), ElementsAre(1, 1));
  EXPECT_THAT(values("a.bed", "chr1\t0\t9\tx\t.\nchr1\t9\t10\tpeak 2\t3\n"), ElementsAre(0, 3));
  EXPECT_THAT(values("a.bg", "chr1;0;1;-0,5\nchr1;1;2;NaN\nchr1;2;3;1,125"),
              ElementsAre(-0.5, 0, 1.125));
  EXPECT_THAT([&] { values("a.bg", "chr1\t0\t1\t1,125\n"); }, refuses("thousands or decimals"));
  EXPECT_THAT([&] { values("a.bg", "chr1\t0\t1\tinf\n"); }, refuses("not a finite number"));
  EXPECT_THAT([&] { values("a.bg", "chr1\t0\t1\n"); }, refuses("no values in column 4"));
}

TEST_F(Bed, ASpaceAmongTabsLiesInTheNameOrPartsTwoColumns) {
  for (const std::string cells :
       {"a 7\t+", "a\t7 -", "a    7", "a 2\t7\t+", "a 2\t7", "a\t7\t.\tb c"}) {
    EXPECT_THAT(values("a.bed", "chr1\t0\t9\t" + cells), ElementsAre(7)) << cells;
  }
  EXPECT_THAT(values("a.bed", "chr1\t0\t9\ta\t6\nchr1\t9\t10\tb 7\n"), ElementsAre(6, 7));
  EXPECT_THAT(values("a.bed", "chr1\t0\t9\tpeak 6\nchr1\t9\t10\tpeak 7\n"), ElementsAre(1, 1));
  for (const std::string cells : {"a 5\t.\t7\t8\t9", "a\t5\t.\t7 8\t9", "a 2\t.\t.\t7\t8\t9"}) {
    EXPECT_THAT(values("a.narrowPeak", "chr1\t0\t9\t" + cells), ElementsAre(7)) << cells;
  }
}

TEST_F(Bed, ASignalMayOverhangItsChromosomeButNotLieBeyondIt) {
  const auto clipped =
      read_intervals(file("a.bg", "chr2 4990 5040 2"), genome, IntervalUse::Signal);
  EXPECT_THAT(clipped.intervals, ElementsAre(Interval{1, 4990, 5000, 2}));
  EXPECT_THAT(clipped.notes, ElementsAre(HasSubstr("1 rows clipped")));
  EXPECT_THAT([&] { values("a.bg", "chr2 5000 5040 2"); }, refuses("past the end"));
}

}  // namespace
}  // namespace locusfit
