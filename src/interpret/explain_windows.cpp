#include "interpret/explain_windows.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "genome/interval_file.hpp"
#include "infer/fasta_windows.hpp"

namespace locusfit {
namespace {

std::size_t most_windows(const Schema& model) { return max_explained_bases / model.window; }

void require_few(const Schema& model, std::size_t windows, const fs::path& source) {
  if (windows == 0) throw InputError(source, "has no regions", "give a BED file");
  if (windows <= most_windows(model)) return;
  throw InputError(source, fmt::format("has more than {} windows", most_windows(model)),
                   "explain them in parts");
}

/// A chromosome of unknown length ends with its last window.
Chromosomes measured(const std::vector<std::string>& names, std::vector<std::int64_t> lengths,
                     const Windows& windows) {
  const std::vector<std::int64_t> known = lengths;
  for (std::size_t row = 0; row < windows.shard.size(); ++row) {
    const int chromosome = windows.shard.chromosomes[row];
    if (chromosome < 0 || known[chromosome] > 0) continue;
    lengths[chromosome] = std::clamp(windows.shard.starts[row] + windows.schema.window,
                                     lengths[chromosome], max_chromosome_length);
  }
  for (std::int64_t& length : lengths) length = std::max<std::int64_t>(length, 1);
  return {names, lengths};
}

PlacedWindows read_sequences(const Schema& model, const fs::path& fasta) {
  if (!model.tracks.empty()) {
    throw UsageError("the model reads tracks, which a FASTA record does not have",
                     "use --regions with --genome and --tracks");
  }
  PlacedWindows windows{{model, FastaWindows(fasta, model.window).read(most_windows(model) + 1)}};
  windows.schema.flank = 0;
  Shard& shard = windows.shard;
  require_few(model, shard.size(), fasta);
  Chromosomes named;
  for (const std::string& name : shard.names) {
    const std::optional<NamedPlace> place = parse_place(name);
    if (place && named.find(place->chromosome) < 0) named.add(place->chromosome, 0, fasta, 0);
    shard.chromosomes.push_back(place ? named.find(place->chromosome) : -1);
    shard.starts.push_back(place ? (place->start + place->end - model.window) >> 1 : 0);
    shard.sites.finish_window();
    // The record is the other strand's, so its bases do not lie along the chromosome.
    if (name.ends_with("(-)")) shard.chromosomes.back() = -1;
  }
  windows.chromosomes = measured(named.names(), named.lengths(), windows);
  return windows;
}

PlacedWindows read_regions(const Schema& model, const ExplainedInput& input, int threads) {
  require_local(input.regions);
  const GenomeWindows genome(model, input.sources, threads);
  PlacedWindows windows{{genome.schema()}, genome.genome().chromosomes()};
  const IntervalFile file = read_intervals(input.regions, windows.chromosomes);
  for (const std::string& note : file.notes) log_line(note);
  require_few(model, file.intervals.size(), input.regions);
  Shard& shard = windows.shard;
  for (const Interval& region : file.intervals) {
    const std::int64_t start = (region.start + region.end - model.window) >> 1;
    genome.add(shard, region.chromosome, start);
    shard.names.back() = fmt::format("{}:{}-{}", windows.chromosomes.name(region.chromosome),
                                     region.start, region.end);
    shard.chromosomes.push_back(region.chromosome);
    shard.starts.push_back(start);
    const auto first =
        static_cast<int>(std::clamp<std::int64_t>(region.start - start, 0, model.window - 1));
    const auto last =
        static_cast<int>(std::clamp<std::int64_t>(region.end - start, first + 1, model.window));
    shard.sites.runs.push_back({first, last});
    shard.sites.finish_window();
  }
  return windows;
}

PlacedWindows read_positives(const Schema& model, std::size_t label, const Dataset& data,
                             const ExplainedInput& input) {
  const auto most = std::min<std::size_t>(input.max_windows, most_windows(model));
  PlacedWindows windows{draw_windows(
      data, {parse_splits(input.split), label_in_data(model, label, data.schema()), most})};
  if (windows.shard.size() == most) log_info("took {} of the positive windows", most);
  windows.chromosomes =
      measured(data.manifest().chromosomes, data.manifest().chromosome_lengths, windows);
  return windows;
}

}  // namespace

PlacedWindows read_explained_windows(const Schema& model, std::size_t label,
                                     const ExplainedInput& input, int threads) {
  if (input.data) return read_positives(model, label, *input.data, input);
  if (!input.sequences.empty()) return read_sequences(model, input.sequences);
  return read_regions(model, input, threads);
}

}  // namespace locusfit
