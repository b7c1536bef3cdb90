// Data sets, runs and sweeps with one damaged file.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "fuzz.hpp"
#include "store/shard_file.hpp"
#include "support/scratch.hpp"
#include "sweep/status.hpp"
#include "sweep/status_text.hpp"
#include "sweep/table.hpp"
#include "train/run_folder.hpp"

namespace locusfit {
namespace {

/// Each file is damaged as format version 1 first had it, and then as it is written today.
class Folders : public testing::Test {
 protected:
  fs::path copy_of(const std::string& name) {
    fs::copy(fs::path(STORED_FOLDER) / name, scratch / name,
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    return scratch / name;
  }

  Scratch scratch;
};

TEST_F(Folders, AManifestIsRefusedOrWhole) {
  const Dataset whole(copy_of("tiles"));
  fuzz(whole.folder() / "manifest.json", Damage::Typing, [&] {
    const Dataset data(whole.folder());
    EXPECT_TRUE(data.schema() == whole.schema());
    EXPECT_EQ(data.manifest()[Split::Test].samples(), whole.manifest()[Split::Test].samples());
  });
}

TEST_F(Folders, AShardIsRefusedOrWhole) {
  const Dataset data(copy_of("tiles"));
  const Shard whole = data.read(Split::Valid, 0);
  const auto read = [&] {
    const Shard shard = data.read(Split::Valid, 0);
    EXPECT_TRUE(shard.names == whole.names && shard.bases == whole.bases &&
                shard.labels == whole.labels && shard.tracks.runs == whole.tracks.runs);
  };
  const fs::path path = data.folder() / shard_file_name(Split::Valid, 0);
  fuzz(path, Damage::Storage, read, 4);
  write_shard(path, data.schema(), whole);
  fuzz(path, Damage::Storage, read, 4);
}

TEST_F(Folders, ACheckpointIsRefusedOrWhole) {
  const fs::path path = copy_of("tile-run") / "checkpoint.h5";
  const Checkpoint whole = read_checkpoint(path);
  const auto read = [&] {
    const Checkpoint now = read_checkpoint(path);
    EXPECT_TRUE(now.state.parameters == whole.state.parameters);
    EXPECT_TRUE(now.state.mean == whole.state.mean && now.state.variance == whole.state.variance);
    EXPECT_TRUE(now.best.weights == whole.best.weights && now.best.schema == whole.best.schema);
    EXPECT_EQ(now.best.thresholds.base, whole.best.thresholds.base);
    EXPECT_EQ(summarise(now.progress), summarise(whole.progress));
  };
  fuzz(path, Damage::Storage, read, 4);
  write_checkpoint(path, whole.progress, whole.state, whole.best);
  fuzz(path, Damage::Storage, read, 4);
}

TEST_F(Folders, ARunsIdentity) {
  const RunFolder run(copy_of("window-run"));
  const RunIdentity whole = run.identity();
  fuzz(run.path() / "run.json", Damage::Typing, [&] { run.require_fit(whole); });
}

TEST_F(Folders, ASweep) {
  const fs::path folder = copy_of("sweep");
  const auto read = [&] {
    TrialQueue queue{SweepFolder(folder)};
    const Board& board = queue.refresh();
    EXPECT_FALSE(status_to_text(sweep_status(queue.folder(), board)).empty());
    EXPECT_FALSE(results_table(board).empty());
    (void)next_task(board, /*idle=*/true);
  };
  fuzz(folder / "sweep.json", Damage::Typing, read, 10);
  for (const fs::path& entry :
       std::vector<fs::path>(fs::directory_iterator(folder / "journal"), {})) {
    fuzz(entry, Damage::Typing, read, 10);
  }
}

}  // namespace
}  // namespace locusfit
