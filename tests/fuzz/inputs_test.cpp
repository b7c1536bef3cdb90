// The readers of users' files.

#include <gtest/gtest.h>

#include <cmath>

#include "data_prep/window_sources.hpp"
#include "fuzz.hpp"
#include "genome/fasta.hpp"
#include "genome/interval_file.hpp"
#include "genome/score_writer.hpp"
#include "genome/track_store.hpp"
#include "interpret/vcf.hpp"
#include "motifs/motif_file.hpp"
#include "support/scratch.hpp"
#include "sweep/grid.hpp"

namespace locusfit {
namespace {

const std::vector<std::string> fastas = {
    ">chr1 one\nACGTACGTNNacgtacgtAC\nGGRYTT\n>MT\nTTTTACGTACGTACGTACGTACGTAA\n",
    "; note\r\n>chr1:100-126(+)\r\nACGTACGTACGTA CGTACGTACGTAC\r\n\r\n>x::2:0-9\r\nACGTACGTA"};

const std::vector<std::string> tables = {
    "track name=x\n# note\nchr1\t0\t4096\t1\t2\t+\t3.5\t1\t1\t9\nMT\t1e1\t2000.0\t4\t5\t-\t6\n",
    "Sites\n\"\",\"chrom\",\"start\",\"end\",\"score\",\"signal\"\n\"1\",\"1\",4000,9000,0.5,2\n",
    "seqnames start end width strand score signal\nchr1 1 10 10 * 2 3\nchr9 5 6 2 * 1 1\n",
    "chr1;1;8200;-0,5;1;.;1\nchr1;100;200;NaN;2;.;1\n;;\nTotal;101;8400\n",
    "\t0\t1\t2\t3\n0\t1\t1,000\t2,000\t7\t7\t7\t7\n1\topen\t5\t4000000000\t1\t1\t1\t1\n"};

class Inputs : public testing::Test {
 protected:
  void read_track(const fs::path& path) {
    const TrackStore store({{"track", path}}, chromosomes, pool);
    for (int chromosome = 0; chromosome < 2; ++chromosome) {
      std::vector<locusfit::Run> runs;
      store.append_runs(chromosome, -10, 20'000, runs);
      for (int end = 10; const auto& run : runs) {
        EXPECT_TRUE(end <= run.start && run.start < run.end && std::isfinite(run.value));
        EXPECT_LE(end = run.end, 10 + chromosomes.length(chromosome));
      }
    }
  }

  Scratch scratch;
  ThreadPool pool{1};
  Chromosomes chromosomes{{"chr1", "chrM", "open"}, {10'000, 3000, 0}};
};

TEST_F(Inputs, Genome) {
  fuzz(scratch / "genome.fa", fastas, Damage::Typing, [&] {
    const auto genome = Genome::read(scratch / "genome.fa");
    std::int64_t unknown = 0;
    for (int index = 0; index < genome.chromosomes().size(); ++index) {
      const auto bases = genome.fetch(index, 0, genome.chromosomes().length(index));
      EXPECT_LE(std::ranges::max(bases), unknown_base);
      unknown += std::ranges::count(bases, unknown_base);
    }
    EXPECT_EQ(unknown, genome.unknown_bases());
  });
}

TEST_F(Inputs, ACompressedFileIsRefusedOrWhole) {
  const fs::path path = scratch / "genome.fa.gz";
  TextWriter writer(path);
  writer.write(fastas[0]);
  writer.publish();
  for (const int threads : {1, 2}) {
    const auto read = [&] {
      std::string all;
      LineReader lines(path, threads);
      for (std::string_view line; lines.next(line);) (all += line) += '\n';
      // Without gzip's mark it is plain text, which no format's reader accepts.
      EXPECT_TRUE(all == fastas[0] || read_file(path).size() < 18 ||
                  !read_file(path).starts_with("\x1F\x8B"));
    };
    fuzz(path, Damage::Storage, read, 4 * threads);
  }
}

TEST_F(Inputs, FastaWindows) {
  const PrepareConfig config{
      .positives = scratch / "p.fa", .negatives = scratch / "n.fa", .window = 12};
  write_file(config.negatives, ">chr1:7-19\nGATTACAGATTA\n");
  fuzz(config.positives, fastas, Damage::Typing, [&] {
    WindowSet set{.schema = {config.window, 3}};
    read_fasta_windows(config, scratch.path(), set);
    for (const Window& window : set.windows) {
      EXPECT_LE(std::ranges::max(set.stored_bases(window)), unknown_base);
    }
  });
}

TEST_F(Inputs, Sites) {
  fuzz(scratch / "sites.bed", tables, Damage::Typing, [&] {
    for (const Interval& site : read_intervals(scratch / "sites.bed", chromosomes).intervals) {
      const std::int64_t length = chromosomes.lengths().at(site.chromosome);
      EXPECT_TRUE(0 <= site.start && site.start <= site.end);
      EXPECT_LE(site.end, length > 0 ? length : max_chromosome_length);
    }
  });
}

TEST_F(Inputs, TextTracks) {
  for (const char* name : {"track.bed", "track.bedGraph", "track.narrowPeak"}) {
    fuzz(scratch / name, tables, Damage::Typing, [&] { read_track(scratch / name); }, 3);
  }
}

TEST_F(Inputs, BigWig) {
  const fs::path path = scratch / "track.bw";
  chromosomes = {{"chr1", "chrM"}, {10'000, 3000}};
  const auto writer = ScoreWriter::create(path, chromosomes, 0);
  for (const Interval& score : {Interval{0, 5, 5000, 2}, Interval{1, 0, 9, -1}}) writer->add(score);
  writer->publish();
  fuzz(path, Damage::Storage, [&] { read_track(path); }, 4);
}

TEST_F(Inputs, ChromSizes) {
  const std::vector<std::string> samples = {"chr1\t1000\nMT\t1e+05\nTotal\t101000\n",
                                            "Sizes\n,name,size\n0,1,20\n1,2,30\n"};
  fuzz(scratch / "sizes", samples, Damage::Typing, [&] {
    const Chromosomes read = Chromosomes::read(scratch / "sizes");
    for (int index = 0; index < read.size(); ++index) {
      EXPECT_EQ(read.find(read.name(index)), index);
      EXPECT_GT(read.length(index), 0);
    }
  });
}

TEST_F(Inputs, TrackList) {
  for (const char* name : {"a_plus.bw", "a_minus.bed.gz", "b c.bg"}) write_file(scratch / name, "");
  fuzz(scratch / "list", {"# mine\na_plus.bw\r\n\"b c\"\na_minus\n"}, Damage::Typing, [&] {
    const auto tracks = find_tracks({scratch / "list"});
    for (const int mate : strand_mates(tracks)) EXPECT_LT(mate, std::ssize(tracks));
    EXPECT_EQ(read_track_names(scratch / "list").size(), tracks.size());
  });
}

TEST_F(Inputs, ConfigsAndGrids) {
  const std::vector<std::string> samples = {
      config_to_ini(config_values({})),
      "[model]\narchitecture = zdna\nkernels = 16 8, 4\nkernel_length = 9 3\nstrides = 2 1\n"
      "track_channels = 4\n[train]\nseed = 1,2 ; two\n[sweep]\nsample = 2\nhalving = yes\n",
      "[model]\narchitecture = 2layerCNN_Dense, 1layerCNN\npool = 3\npool_stride = 2\n"};
  const auto read = [&] {
    EXPECT_FALSE(expand_grid(read_settings(scratch / "a.ini"), std::nullopt).trials.empty());
  };
  fuzz(scratch / "a.ini", samples, Damage::Typing, read, 4);
}

TEST_F(Inputs, Vcf) {
  const std::vector<std::string> samples = {
      "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\nchr1\t5\trs1\tA\tC,<DEL>,*\t.\t.\t.\n",
      "1 7 . acG a\r\nMT 1e3 . N .\r\n"};
  fuzz(scratch / "a.vcf", samples, Damage::Typing, [&] {
    VcfReader reader(scratch / "a.vcf");
    for (VcfSite site; reader.next(site);) {
      EXPECT_TRUE(site.position >= 0 && !site.alleles.empty() && !site.alleles[0].empty());
    }
  });
}

TEST_F(Inputs, Motifs) {
  const std::vector<std::string> samples = {
      "MEME version 4\nMOTIF a b\nletter-probability matrix: alength= 4 w= 2 nsites= 20.0\n"
      ".1 .2 .3 .4\n1 0 0 0\n",
      ">a b\nA [ 1 2 ]\nC [ 0 1 ]\nG [ 3 0 ]\nT [ 0 1 ]\n",
      "AC a\nID b\nP0 A C G T\n01 1 0 3 0 G\n02 2 1 0 1\nXX\n//\n"};
  fuzz(scratch / "motifs", samples, Damage::Typing, [&] {
    for (const Motif& motif : read_motifs(scratch / "motifs")) {
      EXPECT_GT(motif.width(), 0);
      for (const auto& [a, c, g, t] : motif.columns) EXPECT_NEAR(a + c + g + t, 1, 1e-6);
      EXPECT_TRUE(std::isfinite(motif.sites) && motif.sites >= 0);
    }
  });
}

}  // namespace
}  // namespace locusfit
