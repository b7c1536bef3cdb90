#include "genome/fasta.hpp"

#include <fstream>

#include "core/random.hpp"
#include "fixture.hpp"
#include "genome/genome.hpp"

namespace locusfit {
namespace {

using Fasta = WithFiles;
using Lines = WithFiles;

std::string read_all(const fs::path& path) {
  std::string all;
  FastaReader reader(path);
  for (FastaRecord record; reader.next(record);) {
    all += record.name + "=" + to_letters(record.bases) + " ";
  }
  return all;
}

TEST_F(Lines, EndsOfAnySystemAreFoundWhereverBuffersEnd) {
  for (const std::string ending : {"\n", "\r\n", "\r"}) {
    std::vector<std::string> written;
    std::string text;
    for (int line = 0; line < 400'000; ++line) {
      text += written.emplace_back(RandomKey(line).below(3), 'x') + ending;
    }
    LineReader lines(file("a.txt", text));
    std::vector<std::string> read;
    for (std::string_view line; lines.next(line);) read.emplace_back(line);
    EXPECT_TRUE(read == written);
    EXPECT_EQ(lines.line_number(), written.size());
  }
}

TEST_F(Lines, RefusesWhatIsNotLocalText) {
  EXPECT_THAT([&] { (void)LineReader(scratch.path()); }, refuses("is a folder"));
  EXPECT_THAT([&] { (void)LineReader(scratch / "absent"); }, refuses("No such file"));
  EXPECT_THAT([&] { (void)LineReader("file://" + file("a", "x").string()); }, refuses("local"));
  EXPECT_THAT([&] { (void)LineReader(file("b", {"\xff\xfe>\0a\0", 6})); }, refuses("UTF-16"));
}

TEST_F(Lines, ABgzipFileCutAnywhereIsRefused) {
  TextWriter writer(scratch / "a.fa.gz");
  writer.write(">a\nACGT\n");
  writer.publish();
  EXPECT_EQ(read_all(scratch / "a.fa.gz"), "a=ACGT ");
  const std::string whole = read_file(scratch / "a.fa.gz");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(read_all(file("cut.fa.gz", whole.substr(0, size))), InputError) << size;
  }
}

TEST_F(Fasta, EveryLayoutGivesTheSameRecords) {
  for (const char* text :
       {">a\nACGTN\n>b\nTT\n", "\xEF\xBB\xBF>a one\r\nac\r\n\r\ngtr\r\n>b\ttwo\r\ntt",
        "\n; comment\n> a\nAC GU \nY\n\n>b\nT\nT\n\n"}) {
    EXPECT_EQ(read_all(file("a.fa", text)), "a=ACGTN b=TT ") << text;
  }
}

TEST_F(Fasta, FaultsNameTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {">a\nAC\nA7T\n", "a.fa:3: '7T'"},
      {"", "holds no sequence"},
      {"chr1\t1\t2\n", "a.fa:1: 'chr1 1 2'"},
      {">a\n>b\nAC\n", "a.fa:1: the record has no bases"},
      {">a\nAC\n>\nAC\n", "a.fa:3"},
      {">a\nAC\n>b\n", "a.fa:3"},
      {">a\nAC\n>a x\nAC\n", "a.fa:3: a second chromosome"}};
  for (const auto& fault : cases) {
    EXPECT_THAT([&] { Genome::read(file("a.fa", fault.first)); }, refuses(fault.second));
  }
}

TEST_F(Fasta, AGenomeGivesItsBasesAndNBeyondItsEnds) {
  std::string letters(3 * LineReader::longest_line, 'A');
  for (std::size_t place = 0; place < letters.size(); ++place) {
    letters[place] = base_letters[RandomKey(place).below(4)];
  }
  const Genome genome = Genome::read(file("g.fa", ">a\nACRT\n>long\n" + letters + "\n>c\nGG"));
  EXPECT_THAT(genome.chromosomes().lengths(), testing::ElementsAre(4, letters.size(), 2));
  EXPECT_EQ(genome.unknown_bases(), 1);
  EXPECT_EQ(to_letters(genome.fetch(0, -2, 7)), "NNACNTNNN");
  EXPECT_EQ(to_letters(genome.fetch(2, -1, 1)), "NG");
  EXPECT_EQ(to_letters(genome.fetch(0, 5, 7)), "NN");
  EXPECT_TRUE(to_letters(genome.fetch(1, 0, letters.size())) == letters);
}

TEST_F(Fasta, EveryByteIsReadAlikeWhereverItStandsInALongLine) {
  const std::string plain = "ACGTNacgtnACGTNacgtnACGTNacgtnACGTN";
  const auto outcome = [&](const std::string& letters) -> std::string {
    std::ofstream(scratch / "a.fa") << ">a\nA" << letters;
    try {
      return to_letters(Genome::read(scratch / "a.fa").fetch(0, 0, 50));
    } catch (const InputError&) {
      return "refused";
    }
  };
  for (int byte = 0; byte < 256; ++byte) {
    std::string line = plain;
    line[byte % line.size()] = static_cast<char>(byte);
    std::string spaced;  // A space takes the line off the fast path.
    for (const char letter : line) spaced += {letter, ' '};
    EXPECT_EQ(outcome(line), outcome(spaced)) << byte;
  }
}

TEST_F(Fasta, ChromSizesGiveAGenomeWithoutSequence) {
  for (const char* text :
       {"name,size\n1,1e+05\nchrM,16\n", "1\t100000\t6\t60\t61\nchrM 16\n*\t0",
        "Sizes\n\n1;100000\nchrM;16\n1;100000\nTotal;100016\n", ",0,1\n0,1,100000\n1,chrM,16\n",
        "\"V1\" \"V2\"\n\"1\" \"1\" 1e+05\n\"2\" \"chrM\" 16\n"}) {
    const Genome genome(Chromosomes::read(file("s", text)));
    EXPECT_THAT(genome.chromosomes().names(), testing::ElementsAre("1", "chrM")) << text;
    EXPECT_THAT(genome.chromosomes().lengths(), testing::ElementsAre(100'000, 16)) << text;
    EXPECT_EQ(to_letters(genome.fetch(0, 0, 2)), "NN");
  }
  EXPECT_THAT([&] { Chromosomes::read(file("s", "a\t1\na\t2\n")); }, refuses("s:2"));
  EXPECT_THAT([&] { Chromosomes::read(file("s", "a\t1\nb\tx\n")); }, refuses("s:2"));
  EXPECT_THAT([&] { Chromosomes::read(file("s", "chr1\tNA\nchr2\t5\n")); }, refuses("s:1"));
  EXPECT_THAT([&] { Chromosomes::read(file("s", ">a\nACGT\n")); }, refuses("s:1"));
}

TEST(Chromosomes, OtherSpellingsMatchUnlessTwoWould) {
  const Chromosomes chromosomes({"chr2L", "MT", "chr1", "1"}, {1, 1, 1, 1});
  EXPECT_EQ(chromosomes.find("2L"), 0);
  EXPECT_EQ(chromosomes.find("chrM"), 1);
  EXPECT_EQ(chromosomes.find("1"), 3);
  EXPECT_EQ(chromosomes.find("Chr1"), -1);
  EXPECT_EQ(chromosomes.find("2R"), -1);
}

}  // namespace
}  // namespace locusfit
