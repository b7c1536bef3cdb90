#include "genome/track_store.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "genome/interval_file.hpp"
#include "genome/interval_format.hpp"

namespace locusfit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrackStore::Segment, rank, offset, runs, first_bin, end_bin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IntervalReport, rows, left_out, respelt, clipped, unscored)

namespace {

using Json = nlohmann::json;
using Segment = TrackStore::Segment;

constexpr std::int64_t bin_size = 4096;
constexpr int most_readers = 32;  // Each holds a segment.

std::int64_t bins_for(std::int64_t bases) { return (bases + bin_size - 1) / bin_size; }

struct TrackSummary {
  IntervalReport report;
  int chromosomes = 0;     // Those on which it is not zero.
  std::int64_t bases = 0;  // In its rows that are not zero.
  bool varies = false;     // Between those rows.

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(TrackSummary, report, chromosomes, bases, varies)
};

/// Turns one thread's tracks into segments.
class SegmentWriter {
 public:
  SegmentWriter(ScratchFile& file, int rank, std::size_t capacity)
      : file_(&file), rank_(rank), capacity_(capacity) {}

  void add(std::int64_t first_bin, const Interval& interval, int channel) {
    for (std::int64_t bin = interval.start / bin_size; bin < bins_for(interval.end); ++bin) {
      const auto within = [&](std::int64_t place) {
        return static_cast<std::int32_t>(
            std::clamp<std::int64_t>(place - bin * bin_size, 0, bin_size));
      };
      add(first_bin + bin, {within(interval.start), within(interval.end), channel, interval.value});
    }
  }

  void add(std::int64_t bin, const Run& run) {
    pending_.push_back({bin, run});
    if (pending_.size() == capacity_) flush();
  }

  std::vector<Segment> finish() {
    if (!pending_.empty()) flush();
    return std::move(segments_);
  }

 private:
  struct Piece {
    std::int64_t bin;
    Run run;  // Counts from the start of the bin.
  };

  /// A counting sort by bin.
  void flush() {
    const auto [low, high] = std::ranges::minmax(pending_, {}, &Piece::bin);
    std::vector<std::uint32_t> firsts(high.bin - low.bin + 2);
    for (const Piece& piece : pending_) ++firsts[piece.bin - low.bin + 1];
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    const auto index = std::as_bytes(std::span(firsts));
    std::vector<Run> runs(pending_.size() + index.size() / sizeof(Run) + 1);
    std::memcpy(static_cast<void*>(&runs[pending_.size()]), index.data(), index.size());
    for (const Piece& piece : pending_) runs[firsts[piece.bin - low.bin]++] = piece.run;
    const std::uint64_t offset = file_->append(std::as_bytes(std::span(runs)));
    segments_.push_back({rank_, offset, pending_.size(), low.bin, high.bin + 1});
    pending_.clear();
  }

  ScratchFile* file_;
  int rank_;
  std::size_t capacity_;
  std::vector<Piece> pending_;
  std::vector<Segment> segments_;
};

/// Calls `visit(bin, run)` for a segment's runs in the bins from `first_bin` up to `end_bin`.
template <typename Visit>
void read_segment(const ScratchFile& file, const Segment& segment, std::int64_t first_bin,
                  std::int64_t end_bin, const Visit& visit) {
  const std::int64_t low = std::max(first_bin, segment.first_bin);
  const std::int64_t bins = std::min(end_bin, segment.end_bin) - low;
  if (bins <= 0) return;
  std::vector<std::uint32_t> firsts(bins + 1);
  file.read(segment.offset + segment.runs * sizeof(Run) +
                (low - segment.first_bin) * sizeof(std::uint32_t),
            std::as_writable_bytes(std::span(firsts)));
  std::vector<Run> runs(firsts.back() - firsts.front());
  file.read(segment.offset + firsts.front() * sizeof(Run), std::as_writable_bytes(std::span(runs)));
  for (std::int64_t bin = 0; bin < bins; ++bin) {
    for (std::uint32_t index = firsts[bin]; index < firsts[bin + 1]; ++index) {
      visit(low + bin, runs[index - firsts.front()]);
    }
  }
}

/// Segments of sparse tracks each span the genome, so a larger genome would mean more reads for
/// every window. This writes them again as segments that each hold one stretch of it.
void regroup_sparse(std::vector<std::vector<Segment>>& segments, std::int64_t bins,
                    const SegmentWriter& blank, const ScratchFile& file, ThreadPool& pool) {
  const auto is_sparse = [](const Segment& segment) {
    return std::cmp_less(segment.runs, 64 * (segment.end_bin - segment.first_bin));
  };
  std::vector<Segment> sparse;
  for (const auto& some : segments) {
    std::ranges::copy_if(some, std::back_inserter(sparse), is_sparse);
  }
  if (sparse.size() <= 2) return;
  pool.for_each(segments.size(), [&](std::size_t reader) {
    SegmentWriter writer = blank;
    const std::size_t steps = sparse.size();
    for (std::size_t step = reader * steps; step < (reader + 1) * steps; ++step) {
      const Range stretch = share_of(bins, step, segments.size() * steps);
      for (const Segment& segment : sparse) {
        read_segment(file, segment, stretch.begin, stretch.end,
                     [&](std::int64_t bin, const Run& run) { writer.add(bin, run); });
      }
    }
    std::erase_if(segments[reader], is_sparse);
    std::ranges::copy(writer.finish(), std::back_inserter(segments[reader]));
  });
}

TrackSummary unpack_track(const fs::path& path, int channel, const Chromosomes& chromosomes,
                          const std::vector<std::int64_t>& first_bins, SegmentWriter& writer) {
  TrackSummary summary;
  std::vector<bool> seen(chromosomes.size());
  float last_value = 0;
  // A BED file's zeros may turn out to stand for 1.
  const bool keep_zeros =
      interval_format(path).value_or(IntervalFormat::Bed) == IntervalFormat::Bed;
  summary.report = scan_intervals(path, chromosomes, IntervalUse::Signal, [&](Interval row) {
    const std::int64_t bins = first_bins[row.chromosome + 1] - first_bins[row.chromosome];
    row.end = std::min(row.end, bins * bin_size);
    if (row.start >= row.end || (row.value == 0 && !keep_zeros)) return;
    writer.add(first_bins[row.chromosome], row, channel);
    summary.varies = summary.varies || (summary.bases > 0 && row.value != last_value);
    summary.bases += row.end - row.start;
    last_value = row.value;
    seen[row.chromosome] = true;
  });
  summary.chromosomes = std::count(seen.begin(), seen.end(), true);
  return summary;
}

std::vector<std::string> describe(const std::vector<TrackFile>& tracks,
                                  const std::vector<TrackSummary>& summaries,
                                  const Chromosomes& chromosomes) {
  const auto genome_bases = std::reduce(chromosomes.lengths().begin(), chromosomes.lengths().end());
  IntervalReport all;
  std::map<std::string, std::vector<std::string>> remarks;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const auto& [report, covered, bases, varies] = summaries[track];
    const auto remark = [&](bool applies, const std::string& text) {
      if (applies) remarks[text].push_back(tracks[track].name);
    };
    remark(covered == 0, "are empty");
    remark(covered > 0 && covered < chromosomes.size(), "lack some chromosomes, and are 0 there");
    remark(genome_bases > 0 && bases >= genome_bases && !varies, "are constant");
    remark(covered > 0 && report.unscored, "have no scores in column 5, and are 1 in their rows");
    all.rows += report.rows;
    all.clipped += report.clipped;
    if (all.respelt.empty()) all.respelt = report.respelt;
    for (const auto& [name, rows] : report.left_out) all.left_out[name] += rows;
  }
  // One sparse track may well miss a small genome. All of them do so only by mistake.
  for (std::size_t track = 0; track < tracks.size() && all.rows == 0; ++track) {
    summaries[track].report.require_match(tracks[track].path, chromosomes);
  }
  std::vector<std::string> notes = all.notes("tracks");
  for (const auto& [text, names] : remarks) {
    notes.push_back(fmt::format("{} tracks {}: {}", names.size(), text, list_some(names)));
  }
  return notes;
}

}  // namespace

TrackStore::TrackStore(const std::vector<TrackFile>& tracks, const Chromosomes& chromosomes,
                       ThreadPool& pool, const Workspace& workspace, std::size_t segment_runs)
    : TrackStore(tracks, chromosomes, chromosomes.lengths(), pool, workspace, segment_runs) {}

TrackStore TrackStore::within(const std::vector<TrackFile>& tracks, const Chromosomes& extents,
                              ThreadPool& pool) {
  const Chromosomes open_ended(extents.names(), std::vector<std::int64_t>(extents.size()));
  return {tracks, open_ended, extents.lengths(), pool, {}, default_segment_runs};
}

TrackStore::TrackStore(const std::vector<TrackFile>& tracks, const Chromosomes& chromosomes,
                       const std::vector<std::int64_t>& extents, ThreadPool& pool,
                       const Workspace& workspace, std::size_t segment_runs)
    : first_bins_{0} {
  for (const std::int64_t length : extents) {
    first_bins_.push_back(first_bins_.back() + bins_for(length));
  }
  if (tracks.empty()) return;
  auto parts = workspace.unpack("tracks", [&](ScratchFile& file) {
    const Range mine = share_of(tracks.size(), workspace.rank, workspace.ranks);
    std::vector<TrackSummary> summaries(mine.size());
    const std::size_t readers = std::min(pool.size(), most_readers);
    std::vector<std::vector<Segment>> segments(readers);
    std::atomic<std::size_t> next = mine.begin;
    std::vector<std::exception_ptr> failures(mine.size());
    const SegmentWriter blank(file, workspace.rank, segment_runs);
    pool.for_each(readers, [&](std::size_t reader) {
      SegmentWriter writer = blank;
      for (std::size_t track = next++; track < mine.end; track = next++) {
        try {
          summaries[track - mine.begin] =
              unpack_track(tracks[track].path, track, chromosomes, first_bins_, writer);
        } catch (...) {
          failures[track - mine.begin] = std::current_exception();
          next = mine.end;
        }
      }
      segments[reader] = writer.finish();
    });
    for (const auto& failure : failures) {  // The first track's, whatever the timing.
      if (failure) std::rethrow_exception(failure);
    }
    regroup_sparse(segments, first_bins_.back(), blank, file, pool);
    std::string description;
    Json::to_msgpack(Json::array({summaries, segments}), description);
    return description;
  });

  std::vector<TrackSummary> summaries;
  for (Workspace::Part& part : parts) {
    const Json found = Json::from_msgpack(part.description);
    summaries.insert(summaries.end(), found[0].begin(), found[0].end());
    for (const Json& some : found[1]) segments_.insert(segments_.end(), some.begin(), some.end());
    files_.push_back(std::move(part.file));
  }
  for (const TrackSummary& summary : summaries) unscored_.push_back(summary.report.unscored);
  notes_ = describe(tracks, summaries, chromosomes);
}

void TrackStore::append_runs(int chromosome, std::int64_t start, std::int64_t end,
                             std::vector<Run>& runs) const {
  const std::int64_t origin = first_bins_[chromosome];
  const std::int64_t first_bin = origin + std::max<std::int64_t>(start, 0) / bin_size;
  const std::int64_t end_bin = std::min(origin + bins_for(end), first_bins_[chromosome + 1]);
  std::vector<Interval> pieces;  // With the channel as the chromosome, to flatten each apart.
  const auto add_piece = [&](std::int64_t bin, const Run& run) {
    const std::int64_t shift = (bin - origin) * bin_size - start;
    const Interval piece = {run.channel, std::max<std::int64_t>(run.start + shift, 0),
                            std::min(run.end + shift, end - start),
                            unscored_[run.channel] ? 1 : run.value};
    if (piece.start < piece.end && piece.value != 0) pieces.push_back(piece);
  };
  for (const Segment& segment : segments_) {
    read_segment(*files_[segment.rank], segment, first_bin, end_bin, add_piece);
  }
  for (const Interval& piece : flatten(std::move(pieces))) {
    runs.push_back({static_cast<std::int32_t>(piece.start), static_cast<std::int32_t>(piece.end),
                    piece.chromosome, piece.value});
  }
}

}  // namespace locusfit
