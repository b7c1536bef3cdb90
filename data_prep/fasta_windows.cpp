#include <algorithm>
#include <optional>
#include <tuple>
#include <unordered_map>

#include <fmt/core.h>

#include "core/error.hpp"
#include "data_prep/fingerprint.hpp"
#include "data_prep/window_sources.hpp"
#include "genome/fasta.hpp"

namespace locusfit {
namespace {

class PairReader {
 public:
  PairReader(const PrepareConfig& config, WindowSet& set) : config_(&config), set_(&set) {}

  void read(const fs::path& path, int kind) {
    FastaReader reader(path);
    for (FastaRecord record; reader.next_header(record);) {
      while (reader.append_bases(record.bases)) {
        if (record.bases.size() <= max_window) continue;
        throw InputError(path, record.line,
                         fmt::format("{} is over {} bases long", excerpt(record.name), max_window),
                         "give a genome with --genome, and its sites as BED");
      }
      check(path, record);
      add(path, record, kind);
    }
    set_->note_unknown_bases(path, reader.unknown_bases());
  }

  /// Numbers chromosomes and records by name, so that the order within the files does not matter.
  void finish() {
    std::vector<std::string> names = chromosomes_.names();
    std::ranges::sort(names);
    set_->genome = Genome(Chromosomes(names, std::vector<std::int64_t>(names.size())));
    for (Window& window : set_->windows) {
      if (window.chromosome < 0) continue;
      window.chromosome = set_->genome.chromosomes().find(chromosomes_.name(window.chromosome));
    }
    std::ranges::sort(set_->windows, {}, [&](const Window& window) {
      return std::tie(window.chromosome, window.start, hashes_[window.record],
                      set_->records[window.record].name);
    });
    std::optional<Window> last;
    set_->remove_if("listed twice", [&](const Window& window) {
      const bool repeats = last && set_->place(window) == set_->place(*last) &&
                           hashes_[window.record] == hashes_[last->record] &&
                           (window.chromosome >= 0 || set_->name(window) == set_->name(*last));
      last = window;
      return repeats;
    });
    if (resized_ > 0) {
      set_->notes.push_back(fmt::format("{} records were cropped or padded with N to {} bases",
                                        resized_, set_->schema.window));
    }
  }

 private:
  void check(const fs::path& path, const FastaRecord& record) {
    int& window = set_->schema.window;
    if (window == 0) window = static_cast<int>(record.bases.size());
    if (std::ssize(record.bases) == window) return;
    ++resized_;
    if (config_->window > 0) return;
    throw InputError(path, record.line,
                     fmt::format("{} has {} bases, but {} has {}", excerpt(record.name),
                                 record.bases.size(), excerpt(set_->records[0].name), window),
                     fmt::format("add --window {} to crop each record around its centre, or pad "
                                 "it with N",
                                 window));
  }

  void add(const fs::path& path, const FastaRecord& record, int kind) {
    const Schema& schema = set_->schema;
    const std::int64_t length = std::ssize(record.bases);
    const std::int64_t cropped = (length - schema.window) >> 1;  // On the left; negative if padded.
    std::vector<Base> stored(schema.stored_length(), unknown_base);
    const std::int64_t first = std::max<std::int64_t>(cropped - schema.flank, 0);
    const std::int64_t end = std::min(cropped + schema.window + schema.flank, length);
    std::copy(&record.bases[first], record.bases.data() + end,
              &stored[first - cropped + schema.flank]);

    Window window{.kind = kind, .record = static_cast<int>(set_->records.size())};
    if (const auto place = parse_place(record.name)) {
      if (chromosomes_.find(place->chromosome) < 0) {
        chromosomes_.add(place->chromosome, 0, path, record.line);
      }
      window.chromosome = chromosomes_.find(place->chromosome);
      // By centres, which also suits samtools' names: they count from 1.
      window.start = (place->start + place->end - schema.window) >> 1;
    }
    const auto bases = std::span(stored).subspan(schema.flank, schema.window);
    hashes_.push_back(sequence_hash(bases));
    if (hashes_.back() != 0 && kind == 1) positives_.emplace(hashes_.back(), window.record);
    if (const auto same = positives_.find(hashes_.back()); kind == 0 && same != positives_.end()) {
      throw InputError(path, record.line,
                       fmt::format("the negative {} has the same sequence as the positive {}",
                                   excerpt(record.name), excerpt(set_->records[same->second].name)),
                       "remove it from one of the two files");
    }
    const std::uint64_t offset = set_->record_bases->append(std::as_bytes(std::span(stored)));
    set_->records.push_back({record.name, offset});
    set_->windows.push_back(window);
    require_few_enough(std::ssize(set_->windows));
  }

  const PrepareConfig* config_;
  WindowSet* set_;
  Chromosomes chromosomes_;
  std::vector<std::uint64_t> hashes_;                 // Of each record.
  std::unordered_map<std::uint64_t, int> positives_;  // Records, by hash.
  std::int64_t resized_ = 0;
};

}  // namespace

void read_fasta_windows(const PrepareConfig& config, const fs::path& scratch, WindowSet& set) {
  set.schema.labels = {"positive"};
  set.record_bases = ScratchFile::unnamed(scratch, ScratchFile::small_bytes);
  PairReader reader(config, set);
  reader.read(config.positives, 1);
  reader.read(config.negatives, 0);
  reader.finish();
  set.exclude_chromosomes(config);
}

}  // namespace locusfit
