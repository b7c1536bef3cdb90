#pragma once

#include <string>
#include <vector>

#include "genome/genome.hpp"
#include "genome/track_store.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// The user's files that windows are cut from.
struct GenomeSources {
  fs::path genome;       // A FASTA file, or empty if
  fs::path chrom_sizes;  // the model reads no sequence.
  std::vector<std::string> tracks;
};

/// Cuts what a model reads out of a genome and its tracks, at any place.
class GenomeWindows {
 public:
  /// Unpacks the files. Refuses sources that lack something of the model's `schema`.
  GenomeWindows(const Schema& schema, const GenomeSources& sources, int threads);

  [[nodiscard]] const Genome& genome() const { return genome_; }
  /// Of the shards that `add` fills: the model's, without flanks.
  [[nodiscard]] const Schema& schema() const { return schema_; }

  /// Appends a window, with no name and no labels. It may reach past the chromosome's ends.
  void add(Shard& shard, int chromosome, std::int64_t start) const;

 private:
  Schema schema_;
  std::vector<TrackFile> files_;
  Genome genome_;
  ThreadPool pool_;
  TrackStore tracks_;
};

}  // namespace locusfit
