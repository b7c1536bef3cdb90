#include <gmock/gmock.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/random.hpp"
#include "motifs/cluster.hpp"
#include "motifs/logo.hpp"
#include "motifs/motif_file.hpp"
#include "motifs/tomtom.hpp"
#include "motifs/tree.hpp"
#include "support/scratch.hpp"

namespace locusfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// N is a column of equal shares.
Motif spelt(const std::string& letters) {
  Motif motif{letters};
  for (const char letter : letters) {
    Column counts = {1, 1, 1, 1};
    if (letter != 'N') counts.at(base_letters.find(letter)) = 30;
    motif.columns.push_back(normalised(counts));
  }
  return motif;
}

Motif random_motif(RandomKey key) {
  Motif motif{"random"};
  motif.columns.resize(6 + key.below(8));
  for (std::size_t i = 0; Column& column : motif.columns) {
    for (double& share : column) share = std::pow(key.at(i++).uniform(), 4);
    column = normalised(column);
  }
  return motif;
}

std::vector<Motif> read_text(const std::string& text) {
  const Scratch scratch;
  write_file(scratch / "motifs.txt", text);
  return read_motifs(scratch / "motifs.txt");
}

TEST(MotifFile, EveryDialectGivesTheSameMatrix) {
  const std::string shares = ".1 0.2 0.3 0.4\n  1\t0 0 0\n";
  const std::string meme = "MEME version 4\n\nALPHABET= ACGT\n\nMOTIF M1 x\n";
  const std::string matrix = "letter-probability matrix:";
  const std::vector<std::string> texts = {
      meme + matrix + " alength= 4 w= 2 nsites= 20 E= 0\n" + shares + "URL none\n",
      meme + matrix + " alength=4 w=2 nsites= 20.0 E= 1.2e-4000\n\n" + shares,
      meme + matrix + '\n' + shares,
      "MOTIF M1 x\twidth = 2\nlog-odds matrix: w= 2\n-1 2 3 4\n1 2 3 -4\n" + matrix + '\n' + shares,
      ">M1\tx\nA  [ 2 20 ]\nC  [ 4 0 ]\nG  [ 6 0 ]\nT  [ 8 0 ]\n",
      "\xEF\xBB\xBF# mine\r\n>M1 x\r\n\r\nt [8.0 0]\r\ng [6 0]\r\nc [4 0]\r\na [2 20]",
      ">M1 x\n2 20\n4 0\n6 0\n8 0\n",
      "AC M1\nXX\nID x\nXX\nPO\tA\tC\tG\tT\n01\t2.0\t4.0\t6.0\t8.0\n02\t20\t0\t0\t0\nXX\n//\n",
      "VV  table\nXX\n//\nID  M1\nNA  x\nP0  T G C A\n01  8 6 4 2  N\n02  0 0 0 20  A\n"};
  for (const std::string& text : texts) {
    SCOPED_TRACE(text);
    const std::vector<Motif> motifs = read_text(text);
    ASSERT_EQ(motifs.size(), 1);
    EXPECT_EQ(motifs[0].id + ' ' + motifs[0].name, "M1 x");
    ASSERT_EQ(motifs[0].width(), 2);
    EXPECT_THAT(motifs[0].columns[0],
                testing::Pointwise(testing::DoubleEq(), {0.1, 0.2, 0.3, 0.4}));
    EXPECT_EQ(motifs[0].columns[1], (Column{1, 0, 0, 0}));
    EXPECT_EQ(meme_text(read_text(meme_text(motifs))), meme_text(motifs));
  }
}

TEST(MotifFile, RefusalsNameTheLineAndTheCause) {
  const std::string meme = "MOTIF a\nletter-probability matrix: ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "holds no motifs"},
      {">chr1\nACGT\n", ":2: 'ACGT' is not a count"},
      {meme + "w= 2\n1 0 0 0\n", ":2: w= 2, but 1 rows follow"},
      {meme + "\n1 0 0\n", ":3: '1 0 0' is cut short"},
      {meme + "\n1 0 0 0\n0,5 0,5 0 0\n", ":4: '0,5' is not a count"},
      {meme + "alength= 20\n", ":2: the alphabet is not DNA's"},
      {"MOTIF a\nMOTIF b\n", ":1: 'a' has no matrix"},
      {">a\nA [1 2]\nC [1 2]\n>b\n", ":1: 'a' has 2 of its four rows"},
      {">a\nA [1 2]\nC [1 -2]\n", ":3: '-2' is not a count"},
      {">a\nA [1 2]\nC [1 2 3]\n", ":3: the row is longer"},
      {">a\nA [1]\nA [1]\n", ":3: a base has two rows"},
      {"ID a\nP0 A C G T\n01 1 nan 1 1\n", ":3: 'nan' is not a count"},
      {"ID a\nP0 A C G G\n", ":2: the columns are not"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { read_text(bad.first); },
                testing::ThrowsMessage<InputError>(HasSubstr(bad.second)));
  }
}

TEST(Tomtom, FindsAPieceOfATargetOnEitherStrand) {
  std::vector<Motif> targets;
  targets.reserve(101);
  for (int i = 0; i < 100; ++i) targets.push_back(random_motif(RandomKey(i)));
  targets.push_back(spelt("GGTATCGATTAC"));
  const Tomtom tomtom(targets);
  const MotifMatch forward = tomtom.match(spelt("ATCGATTACNN")).front();
  EXPECT_EQ(std::tuple(forward.target, forward.offset, forward.overlap, forward.reversed),
            std::tuple(100, 3, 9, false));
  const MotifMatch reverse = tomtom.match(spelt("NGTAATCGAT")).front();
  EXPECT_EQ(std::tuple(reverse.target, reverse.offset, reverse.overlap, reverse.reversed),
            std::tuple(100, -1, 9, true));
  EXPECT_LT(forward.q_value, 1e-6);
}

TEST(Tomtom, PValuesOfUnrelatedMotifsAreUniform) {
  std::vector<Motif> targets;
  targets.reserve(200);
  for (int i = 0; i < 200; ++i) targets.push_back(random_motif(RandomKey(i)));
  const Tomtom tomtom(targets);
  int low = 0;
  for (int i = 0; i < 20; ++i) {
    for (const MotifMatch& match : tomtom.match(random_motif(RandomKey(1000 + i)))) {
      low += match.p_value < 0.1 ? 1 : 0;
    }
  }
  EXPECT_NEAR(low, 400, 60);
}

TEST(Tree, JoinsByAverageDistance) {
  // Points on a line. Single linkage would add the third to the first two.
  const std::vector<float> points = {0, 4, 9, 15};
  std::vector<float> distances;
  for (const float a : points) {
    for (const float b : points) distances.push_back(std::abs(a - b));
  }
  const Tree tree(distances, 4);
  EXPECT_EQ(tree.newick(std::vector<std::string>{"a", "b", "c", "d"}),
            "((a:2.00000,b:2.00000):3.00000,(c:3.00000,d:3.00000):2.00000);\n");
  EXPECT_EQ(tree.cut(5).size(), 3);
  EXPECT_THAT(tree.cut(6), ElementsAre(ElementsAre(0, 1), ElementsAre(2, 3)));
}

TEST(Clusters, AlignShiftedAndReversedCopiesAndDropShortMotifs) {
  const std::vector<Motif> motifs = {spelt("NNGTCACACTN"), spelt("NACGTN"), spelt("GAGAGAGA"),
                                     spelt("AGTGTGACC"), spelt("GGTCACAC")};
  ThreadPool pool(2);
  const Clustering clustering = cluster_motifs(motifs, {}, pool);
  ASSERT_EQ(clustering.clusters.size(), 2);
  const MotifCluster& first = clustering.clusters[0];
  EXPECT_THAT(first.members, ElementsAre(0, 3, 4));
  EXPECT_EQ(first.mean.name, "GGTCACACT");
  EXPECT_THAT(first.placements,
              ElementsAre(Placement{1, false}, Placement{0, true}, Placement{0, false}));
  EXPECT_THAT(clustering.newick, testing::Not(HasSubstr("NACGTN")));
  EXPECT_TRUE(cluster_motifs({}, {}, pool).clusters.empty());
}

TEST(Logo, KeepsNamesAsText) {
  Motif motif = spelt("ACGT");
  motif.id = "<b>x</b>";
  EXPECT_THAT(motif_logo(motif), testing::Not(HasSubstr("<b>")));
}

}  // namespace
}  // namespace locusfit
