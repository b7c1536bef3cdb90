#include "infer/genome_windows.hpp"

#include "core/error.hpp"
#include "core/log.hpp"

namespace locusfit {
namespace {

std::vector<TrackFile> model_tracks(const Schema& schema, const std::vector<std::string>& sources) {
  if (schema.tracks.empty() && !sources.empty()) {
    throw UsageError("the model reads no tracks", "leave out --tracks");
  }
  if (schema.tracks.empty()) return {};
  if (sources.empty()) {
    throw UsageError(fmt::format("the model reads {} tracks", schema.tracks.size()),
                     "name their folder, list or files with --tracks");
  }
  std::vector<std::string> names;
  names.reserve(schema.tracks.size());
  for (const TrackInfo& track : schema.tracks) names.push_back(track.name);
  return select_tracks(find_tracks(sources), names);
}

Genome read_genome(const Schema& schema, const GenomeSources& sources) {
  if (!sources.genome.empty()) return Genome::read(sources.genome);
  if (schema.has_sequence) {
    throw UsageError("the model reads sequence", "give --genome in place of --chrom-sizes");
  }
  return Genome(Chromosomes::read(sources.chrom_sizes));
}

}  // namespace

GenomeWindows::GenomeWindows(const Schema& schema, const GenomeSources& sources, int threads)
    : schema_(schema),
      files_(model_tracks(schema, sources.tracks)),
      genome_(read_genome(schema, sources)),
      pool_(threads),
      tracks_(files_, genome_.chromosomes(), pool_) {
  schema_.flank = 0;
  for (const std::string& note : tracks_.notes()) log_line(note);
}

void GenomeWindows::add(Shard& shard, int chromosome, std::int64_t start) const {
  const std::int64_t end = start + schema_.window;
  if (schema_.has_sequence) {
    const auto bases = genome_.fetch(chromosome, start, end);
    shard.bases.insert(shard.bases.end(), bases.begin(), bases.end());
  }
  shard.names.emplace_back();
  tracks_.append_runs(chromosome, start, end, shard.tracks.runs);
  shard.tracks.finish_window();
}

}  // namespace locusfit
