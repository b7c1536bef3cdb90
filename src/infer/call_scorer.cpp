#include "infer/call_scorer.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"

namespace locusfit {
namespace {

/// How far the windows reach on each chromosome.
Chromosomes extents_of(const Dataset& data) {
  const Manifest& manifest = data.manifest();
  std::vector<std::int64_t> lengths = manifest.chromosome_lengths;
  for (const Split split : all_splits) {
    for (std::size_t index = 0; index < manifest[split].shards.size(); ++index) {
      const Shard shard = data.read(split, index);
      for (std::size_t row = 0; row < shard.size(); ++row) {
        if (shard.chromosomes[row] < 0) continue;
        std::int64_t& length = lengths[shard.chromosomes[row]];
        length = std::max(length, shard.starts[row] + manifest.schema.window);
      }
    }
  }
  return {manifest.chromosomes, lengths};
}

TrackStore read_calls(const fs::path& path, const Dataset& data, ThreadPool& pool) {
  const Manifest& manifest = data.manifest();
  const std::vector<TrackFile> calls = {{path.filename(), path}};
  // Nothing tells the length of a chromosome that only FASTA names tell of.
  if (std::ranges::count(manifest.chromosome_lengths, 0) > 0) {
    return TrackStore::within(calls, extents_of(data), pool);
  }
  return {calls, {manifest.chromosomes, manifest.chromosome_lengths}, pool};
}

}  // namespace

CallScorer::CallScorer(const fs::path& calls, const Dataset& data, ThreadPool& pool)
    : Scorer(data.schema(), data.schema().labels.size()),
      schema_(data.schema()),
      calls_(read_calls(calls, data, pool)) {
  for (const std::string& note : calls_.notes()) log_line(note);
}

std::vector<float> CallScorer::score(const Shard& shard, Range rows) {
  std::vector<float> scores(rows.size() * schema_.window * labels_);
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    if (shard.chromosomes[row] < 0) {
      throw Error("window '" + shard.names[row] + "' has no coordinates, so no call can be on it",
                  "prepare the data from a genome, or name the FASTA records as chr1:0-1000");
    }
    std::vector<Run> runs;
    calls_.append_runs(shard.chromosomes[row], shard.starts[row],
                       shard.starts[row] + schema_.window, runs);
    float* const window = &scores[(row - rows.begin) * schema_.window * labels_];
    for (const Run& run : runs) {
      std::fill(window + run.start * labels_, window + run.end * labels_, run.value);
    }
  }
  return scores;
}

}  // namespace locusfit
