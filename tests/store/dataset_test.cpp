#include "store/dataset.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "store/hdf5.hpp"
#include "store/manifest.hpp"
#include "store/shard_file.hpp"
#include "support/scratch.hpp"

namespace locusfit {
namespace {

const Schema schema = {.window = 4,
                       .flank = 1,
                       .per_base = true,
                       .labels = {"z"},
                       .tracks = {{"a;b", 0.1F, 0}, {"<b>é</b>", 0, 1}}};

Shard two_windows() {
  return {.names = {"chr1:1-5", "x"},
          .chromosomes = {0, -1},
          .starts = {1, 0},
          .groups = {0, 1},
          .min_shifts = {-1, 0},
          .max_shifts = {0, 1},
          .bases = {0, 1, 2, 3, 4, 0, 3, 3, 2, 2, 1, 1},
          .labels = {1, 0},
          .tracks = {{{0, 6, 0, 2.5F}, {2, 3, 1, -1}}, {0, 1, 2}},
          .sites = {{{0, 3, 0, 1}}, {0, 1, 1}},
          .masked = {{}, {0, 0, 0}}};
}

void write_dataset(const fs::path& folder, const Shard& shard) {
  Manifest manifest{.schema = schema, .chromosomes = {"chr1"}, .chromosome_lengths = {6}};
  manifest.splits[0].shards = {write_shard(folder / "train.h5", schema, shard)};
  count_labels(schema, shard, manifest.splits[0]);
  write_manifest(folder, manifest);
}

TEST(Hdf5, ArraysAndAttributesComeBack) {
  const Scratch scratch;
  const std::vector<float> values(300'001, 1.5F);
  const std::string long_text(100'000, 'x');  // More than an object header holds.
  Hdf5Writer writer(scratch / "a.h5");
  writer.write("values", values);
  writer.write("table", std::vector<std::int64_t>{1, 2, 3, 4, 5, 6}, 3);
  writer.set_attribute("long", long_text);
  writer.set_attribute("empty", "");
  writer.set_attribute("step", -7);
  EXPECT_FALSE(fs::exists(scratch / "a.h5"));
  writer.publish();

  const Hdf5Reader reader(scratch / "a.h5");
  EXPECT_EQ(reader.read<float>("values"), values);
  EXPECT_EQ(reader.shape("table"), (std::vector<std::size_t>{2, 3}));
  EXPECT_EQ(reader.text_attribute("long"), long_text);
  EXPECT_EQ(reader.text_attribute("empty"), "");
  EXPECT_EQ(reader.integer_attribute("step"), -7);
  EXPECT_FALSE(reader.contains("other"));
  EXPECT_THROW((void)reader.read<float>("other"), InputError);
  EXPECT_THROW((void)reader.read<double>("values"), InputError);
  EXPECT_THROW((void)reader.text_attribute("step"), InputError);
}

TEST(Dataset, ReadsWhatWasWritten) {
  const Scratch scratch;
  const Shard written = two_windows();
  write_dataset(scratch.path(), written);
  const Dataset data(scratch.path());
  const Shard shard = data.read(Split::Train, 0);
  EXPECT_EQ(data.schema(), schema);
  EXPECT_EQ(shard.names, written.names);
  EXPECT_EQ(shard.bases, written.bases);
  EXPECT_EQ(shard.tracks.runs, written.tracks.runs);
  EXPECT_EQ(data.manifest()[Split::Train].positives(), 1);
  EXPECT_EQ(data.manifest()[Split::Train].label_bases[0], 2);
}

TEST(Dataset, NoDamagedByteChangesWhatIsRead) {
  const Scratch scratch;
  write_dataset(scratch.path(), two_windows());
  const Dataset data(scratch.path());
  const std::string whole = read_file(scratch / "train.h5");
  const std::string bases("\0\1\2\3\4\0\3\3", 8);
  for (const std::size_t place : {std::size_t{0}, std::size_t{60}, whole.find(bases) + 1}) {
    std::string damaged = whole;
    damaged.at(place) ^= 2;
    write_file(scratch / "train.h5", damaged);
    EXPECT_THROW((void)data.read(Split::Train, 0), InputError) << place;
  }
  write_file(scratch / "train.h5", whole.substr(0, whole.size() / 2));
  EXPECT_THROW((void)data.read(Split::Train, 0), InputError);
}

TEST(Dataset, RefusesAnotherShardAndValuesOutOfRange) {
  const Scratch scratch;
  Shard shard = two_windows();
  write_dataset(scratch.path(), shard);
  shard.tracks.runs[0].end = 7;
  write_shard(scratch / "train.h5", schema, shard);
  EXPECT_THROW((void)Dataset(scratch.path()).read(Split::Train, 0), InputError);
  write_dataset(scratch.path(), shard);
  EXPECT_THROW((void)Dataset(scratch.path()).read(Split::Train, 0), InputError);
}

}  // namespace
}  // namespace locusfit
