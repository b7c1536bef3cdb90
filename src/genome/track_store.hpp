#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/sequence.hpp"
#include "core/thread_pool.hpp"
#include "genome/chromosomes.hpp"
#include "genome/track_files.hpp"
#include "genome/workspace.hpp"

namespace locusfit {

/// Gives the runs of all tracks in any window.
///
/// Each file is read once, in any order of rows. Its runs are cut at the edges of fixed bins and
/// written to scratch in segments that are sorted by bin, so a window costs a few reads
/// however many sparse tracks there are, and memory is one segment a thread however dense they are.
class TrackStore {
 public:
  static constexpr std::size_t default_segment_runs = 1 << 21;

  /// Track i becomes channel i. `segment_runs` trades memory (40 bytes a run) against reads.
  TrackStore(const std::vector<TrackFile>& tracks, const Chromosomes& chromosomes, ThreadPool& pool,
             const Workspace& workspace = {}, std::size_t segment_runs = default_segment_runs);

  /// For chromosomes that are known only to be at least this long. What lies further is left out.
  static TrackStore within(const std::vector<TrackFile>& tracks, const Chromosomes& extents,
                           ThreadPool& pool);

  /// Appends the runs in [start, end), which may reach beyond the chromosome. They count from
  /// `start`, are sorted by channel and then by start, and hold raw values that are finite and not
  /// zero. Safe from any thread.
  void append_runs(int chromosome, std::int64_t start, std::int64_t end,
                   std::vector<Run>& runs) const;

  /// Empty and constant tracks, rows left out and the like, as sentences for the user.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// Lies in scratch as its runs, then for each bin and one more the index of its first run.
  struct Segment {
    int rank = 0;
    std::uint64_t offset = 0;
    std::uint64_t runs = 0;
    std::int64_t first_bin = 0;
    std::int64_t end_bin = 0;
  };

 private:
  /// Checks the rows against `chromosomes`, and keeps what lies within the `extents`.
  TrackStore(const std::vector<TrackFile>& tracks, const Chromosomes& chromosomes,
             const std::vector<std::int64_t>& extents, ThreadPool& pool, const Workspace& workspace,
             std::size_t segment_runs);

  std::vector<std::int64_t> first_bins_;             // Of each chromosome, and the end of the last.
  std::vector<std::unique_ptr<ScratchFile>> files_;  // Of each rank.
  std::vector<Segment> segments_;
  std::vector<bool> unscored_;  // Of each track.
  std::vector<std::string> notes_;
};

}  // namespace locusfit
