#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data_prep/config.hpp"
#include "data_prep/team.hpp"
#include "genome/genome.hpp"
#include "genome/intervals.hpp"
#include "store/dataset.hpp"

namespace locusfit {

inline constexpr std::int64_t max_windows = 50'000'000;

struct Window {
  int chromosome = -1;  // -1 for a FASTA record whose name gives no place.
  std::int64_t start = 0;
  int kind = 0;     // 0 if negative; otherwise 1 + the rarest of its labels.
  int record = -1;  // Into WindowSet::records.

  // Settled by `assign_splits`.
  Split split = Split::Train;
  int group = 0;
  int min_shift = 0;
  int max_shift = 0;

  auto operator<=>(const Window&) const = default;
};

/// The windows of a data set to be, and all that is needed to fill them but the tracks.
struct WindowSet {
  /// A window that came as a FASTA record.
  struct Record {
    std::string name;
    std::uint64_t offset = 0;  // Of its bases, with flanks, in `record_bases`.
  };

  Schema schema;
  Genome genome{Chromosomes()};
  std::vector<Record> records;
  std::unique_ptr<ScratchFile> record_bases;
  IntervalSet blacklist;
  std::vector<IntervalSet> sites;  // For each label of per-base data; none on the blacklist.
  std::vector<Window> windows;     // Sorted by place.
  std::vector<std::string> notes;
  std::vector<std::string> removals;  // What each filter removed, as "12 on the blacklist".

  /// With `margin` more bases on either side.
  [[nodiscard]] Interval place(const Window& window, int margin = 0) const {
    return {window.chromosome, window.start - margin, window.start + schema.window + margin};
  }
  [[nodiscard]] std::string name(const Window& window) const;
  /// The window's bases with its flanks. Safe from any thread.
  [[nodiscard]] std::vector<Base> stored_bases(const Window& window) const;

  /// Reads a BED file that must hold intervals, and keeps the notes on it.
  std::vector<Interval> read_places(const fs::path& path);
  void add_notes(const std::vector<std::string>& more);
  void note_unknown_bases(const std::string& path, std::int64_t count);

  /// Removes windows and counts them under `reason`. Asks once for each window, in order.
  void remove_if(const std::string& reason, const std::function<bool(const Window&)>& unwanted);

  /// For each chromosome, whether it is among those given to `option`. Refuses unknown names.
  [[nodiscard]] std::vector<bool> named(const std::vector<std::string>& names,
                                        const std::string& option) const;
  void exclude_chromosomes(const PrepareConfig& config);
};

/// Refuses more than `max_windows`.
void require_few_enough(std::int64_t windows);

}  // namespace locusfit
