#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/files.hpp"
#include "core/sequence.hpp"

namespace locusfit {

enum class Split { Train, Valid, Test };
inline constexpr std::array all_splits = {Split::Train, Split::Valid, Split::Test};

/// "train", "valid" or "test".
std::string_view split_name(Split split);
/// Throws a UsageError for any other name.
Split parse_split(std::string_view name);

/// The most that a data set may hold.
inline constexpr int max_window = 1'000'000;  // Bases; also of a flank.
inline constexpr int max_labels = 1'000;

struct TrackInfo {
  std::string name;
  /// Stored values are raw; a model sees value * scale. It is 1 / (root mean square over the
  /// training bases where the track is not zero), or 0 if there are none.
  float scale = 1;
  /// The track that this one becomes on the other strand: itself unless it is strand-specific.
  int mate = 0;

  bool operator==(const TrackInfo&) const = default;
};

/// TrackInfo::scale, from the number of those bases and the sum of their squared values.
float track_scale(double bases, double squares);

/// What every window of a data set holds.
struct Schema {
  int window = 0;  // Bases that a model sees.
  int flank = 0;   // Bases stored on either side of the window, for shifting.
  bool has_sequence = true;
  bool per_base = false;  // Labels are sites within tiles, not one class for each window.
  std::vector<std::string> labels;
  std::vector<TrackInfo> tracks;

  [[nodiscard]] int stored_length() const { return window + 2 * flank; }

  bool operator==(const Schema&) const = default;
};

/// Some windows of one split, in memory. Runs count from the start of the left flank and are
/// clipped to the stored length. A window's runs are sorted by channel, then by start.
struct Shard {
  std::vector<std::string> names;         // "chr2R:100-1100", or the FASTA record's name.
  std::vector<std::int32_t> chromosomes;  // Index into Manifest::chromosomes; -1 if unplaced.
  std::vector<std::int64_t> starts;       // Of the unshifted window on its chromosome.
  std::vector<std::int64_t> groups;       // Windows of one group must stay on one side of a split.
  std::vector<std::int32_t> min_shifts;   // <= 0. Shifts within these bounds leak nothing.
  std::vector<std::int32_t> max_shifts;   // >= 0.
  std::vector<Base> bases;                // [windows, stored_length]; empty without sequence.
  std::vector<std::uint8_t> labels;       // [windows, labels]: 1 if positive when unshifted.
  RunLists tracks;                        // Channel: the track. Value: raw, finite, not zero.
  RunLists sites;   // Channel: the label. Value: 1. Per-base data; never masked.
  RunLists masked;  // Bases that count in no loss or metric: blacklisted, or off the chromosome.

  [[nodiscard]] std::size_t size() const { return names.size(); }

  /// The bases of one window with its flanks; empty without sequence.
  [[nodiscard]] std::span<const Base> stored_bases(std::size_t window) const {
    const std::size_t length = bases.size() / size();
    return std::span(bases).subspan(window * length, length);
  }

  [[nodiscard]] std::span<const std::uint8_t> labels_of(std::size_t window) const {
    const std::size_t count = labels.size() / size();
    return std::span(labels).subspan(window * count, count);
  }
  /// For at least one label.
  [[nodiscard]] bool is_positive(std::size_t window) const {
    return std::ranges::max(labels_of(window)) > 0;
  }
};

struct ShardInfo {
  std::string file;
  std::int64_t samples = 0;
  std::int64_t positives = 0;  // Windows that are positive for at least one label.
  std::int64_t bytes = 0;      // In memory.
  std::uint32_t checksum = 0;  // CRC-32 of the arrays.
};

struct SplitInfo {
  std::vector<ShardInfo> shards;
  std::int64_t scored_bases = 0;              // Unmasked bases of the unshifted windows.
  std::vector<std::int64_t> label_positives;  // For each label: its positive windows.
  std::vector<std::int64_t> label_bases;      // For each label: the scored bases in its sites.

  [[nodiscard]] std::int64_t samples() const;
  [[nodiscard]] std::int64_t positives() const;
};

struct Manifest {
  std::string id;  // A hash of the content: equal data has an equal id wherever it lies.
  Schema schema;
  std::vector<std::string> chromosomes;
  std::vector<std::int64_t> chromosome_lengths;  // 0 where only FASTA names tell of one.
  std::array<SplitInfo, all_splits.size()> splits;
  std::vector<std::string> notes;  // What `prepare` did, left out and noticed.

  [[nodiscard]] const SplitInfo& operator[](Split split) const {
    return splits[static_cast<std::size_t>(split)];
  }
};

/// A folder that `prepare` wrote. Holds no file open between calls.
class Dataset {
 public:
  /// Reads the manifest only.
  explicit Dataset(const fs::path& folder);

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  [[nodiscard]] const Schema& schema() const { return manifest_.schema; }

  /// Verifies checksums, and that every size, base and run is in range. Safe from any thread.
  [[nodiscard]] Shard read(Split split, std::size_t shard) const;

 private:
  fs::path folder_;
  Manifest manifest_;
};

}  // namespace locusfit
