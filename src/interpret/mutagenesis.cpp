#include <algorithm>
#include <map>
#include <numeric>

#include "core/log.hpp"
#include "interpret/attribution.hpp"

namespace locusfit {
namespace {

constexpr int stretch = 100;  // Bases of a track that are blanked at once.

/// One base replaced, or else one track blanked over [start, end).
struct Edit {
  int start = 0;
  int end = 0;
  Base base = unknown_base;
  int channel = -1;
};

void add_edited(const Shard& from, std::size_t row, const Edit& edit, int window, Shard& to) {
  copy_window(from, row, to);
  if (edit.base != unknown_base) to.bases[to.bases.size() - window + edit.start] = edit.base;
  if (edit.channel >= 0) blank_last_window(to, {edit.start, edit.end, edit.channel});
}

/// The parts of each track's runs in each stretch of [start, end), by track and stretch.
std::map<std::pair<int, int>, std::vector<Run>> cut_runs(std::span<const Run> runs, int start,
                                                         int end) {
  std::map<std::pair<int, int>, std::vector<Run>> pieces;
  for (const Run& run : runs) {
    for (int from = std::max(run.start, start); from < std::min(run.end, end);) {
      const int to = std::min({run.end, end, (from / stretch + 1) * stretch});
      pieces[{run.channel, from / stretch}].push_back({from, to, run.channel});
      from = to;
    }
  }
  return pieces;
}

class Mutator {
 public:
  Mutator(const AttributionTask& task, Scorer& scorer, std::size_t row, int span)
      : task_(task),
        scorer_(scorer),
        shard_(task.windows.shard),
        row_(row),
        window_(task.model.schema.window),
        focus_(focus_weights(shard_.sites[row], task.positions())),
        unchanged_(scores_of({Edit()})[0]) {
    const auto sites = shard_.sites[row];
    const int centre = sites.empty() || focus_.size() == 1
                           ? window_ / 2
                           : std::midpoint(sites[0].start, sites[0].end);
    span = std::min(span, window_);
    start_ = std::clamp(centre - span / 2, 0, window_ - span);
    end_ = start_ + span;
  }

  void mutate_bases(Attribution& result) {
    const auto bases = shard_.stored_bases(row_);
    std::vector<Edit> edits;
    for (int place = start_; place < end_; ++place) {
      for (Base base = 0; base < 4 && bases[place] != unknown_base; ++base) {
        if (base != bases[place]) edits.push_back({place, place + 1, base});
      }
    }
    for (std::size_t i = 0; const float score : scores_of(edits)) {
      const Edit& edit = edits[i++];
      result.bases[edit.start][edit.base] += score - unchanged_;
      for (float& each : result.bases[edit.start]) each -= (score - unchanged_) / 4;
    }
  }

  /// `tracks` has the model's track for each channel of the windows, or -1.
  void blank_tracks(std::span<const int> tracks, Attribution& result) {
    std::vector<Run> runs;
    std::ranges::copy_if(shard_.tracks[row_], std::back_inserter(runs),
                         [&](const Run& run) { return tracks[run.channel] >= 0; });
    const auto pieces = cut_runs(runs, start_, end_);
    std::vector<Edit> edits;
    edits.reserve(pieces.size());
    for (const auto& [key, parts] : pieces) {
      edits.push_back(
          {.start = parts.front().start, .end = parts.back().end, .channel = key.first});
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (i > 0 && runs[i].channel == runs[i - 1].channel) continue;
      edits.push_back({.end = window_, .channel = runs[i].channel});
    }
    const std::vector<float> scores = scores_of(edits);
    std::size_t index = 0;
    for (const auto& [key, parts] : pieces) {
      int covered = 0;
      for (const Run& part : parts) covered += part.end - part.start;
      const float each = (unchanged_ - scores[index++]) / static_cast<float>(covered);
      for (const Run& part : parts) {
        for (int base = part.start; base < part.end; ++base) {
          task_.add_to_profiles(result, tracks[part.channel], base, each);
        }
      }
    }
    for (; index < edits.size(); ++index) {
      result.tracks[tracks[edits[index].channel]] = unchanged_ - scores[index];
    }
  }

 private:
  std::vector<float> scores_of(const std::vector<Edit>& edits) {
    std::vector<float> results;
    while (results.size() < edits.size()) {
      Shard batch;
      for (std::size_t i = results.size(); i < edits.size() && batch.size() < scorer_.batch_size();
           ++i) {
        add_edited(shard_, row_, edits[i], window_, batch);
      }
      const std::vector<float> scores = scorer_.score(batch, {0, batch.size()});
      const std::size_t each = scores.size() / batch.size();
      for (std::size_t at = 0; at < scores.size(); at += each) {
        results.push_back(focused_score(std::span(scores).subspan(at, each), focus_, task_.label));
      }
    }
    return results;
  }

  const AttributionTask& task_;
  Scorer& scorer_;
  const Shard& shard_;
  std::size_t row_;
  int window_;
  std::vector<float> focus_;
  float unchanged_;
  int start_ = 0;
  int end_ = 0;
};

}  // namespace

std::vector<Attribution> mutate(const AttributionTask& task, int span, Scorer& scorer) {
  const Shard& shard = task.windows.shard;
  const std::vector<int> tracks = track_places(task.windows.schema, task.model.schema);
  std::vector<Attribution> results(shard.size(), task.blank());
  ProgressBar progress("mutating", "windows", std::ssize(shard));
  for (std::size_t row = 0; row < shard.size(); ++row) {
    Mutator mutator(task, scorer, row, span);
    if (task.model.schema.has_sequence) mutator.mutate_bases(results[row]);
    mutator.blank_tracks(tracks, results[row]);
    progress.advance(1);
  }
  return results;
}

}  // namespace locusfit
