#pragma once

#include <string>

#include "store/dataset.hpp"

namespace locusfit {

/// "train-00000.h5".
std::string shard_file_name(Split split, std::size_t index);

/// The manifest's entry for a shard, but for the file's name.
ShardInfo describe_shard(const Shard& shard);

/// Writes one shard atomically and returns its entry for the manifest. Safe from any thread.
ShardInfo write_shard(const fs::path& path, const Schema& schema, const Shard& shard);

/// Reads the shard that `info` describes and checks it against the manifest.
Shard read_shard(const fs::path& folder, const Manifest& manifest, const ShardInfo& info);

/// How many bases of a stored run lie in the unshifted window.
int bases_in_window(const Schema& schema, const Run& run);

/// Adds a shard's scored bases, and the positive windows and bases of each label, to `split`.
void count_labels(const Schema& schema, const Shard& shard, SplitInfo& split);

}  // namespace locusfit
