#include "interpret/track_ranking.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "infer/ensemble_scorer.hpp"
#include "train/stop_signals.hpp"

namespace locusfit {
namespace {

/// [windows, labels]: the weight of each logit in the gap between the classes' means.
std::vector<double> gap_weights(const Shard& shard, std::size_t labels) {
  std::vector<double> positives(labels);
  for (std::size_t i = 0; i < shard.labels.size(); ++i) positives[i % labels] += shard.labels[i];
  std::vector<double> weights(shard.labels.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double negatives = static_cast<double>(shard.size()) - positives[i % labels];
    if (positives[i % labels] == 0 || negatives == 0) continue;
    weights[i] = (shard.labels[i] > 0 ? 1 / positives[i % labels] : -1 / negatives) /
                 static_cast<double>(labels);
  }
  return weights;
}

/// [edits, labels] of one window, without each of these channels in turn.
std::vector<float> score_without(Scorer& scorer, const Windows& windows, std::size_t row,
                                 std::span<const int> channels) {
  std::vector<float> logits;
  for (std::size_t first = 0; first < channels.size(); first += scorer.batch_size()) {
    Shard batch;
    for (std::size_t i = first; i < std::min(first + scorer.batch_size(), channels.size()); ++i) {
      copy_window(windows.shard, row, batch);
      blank_last_window(batch, {0, windows.schema.window, channels[i]});
    }
    const Range rows{0, batch.size()};
    std::ranges::copy(scorer.pool(batch, rows, scorer.score(batch, rows)),
                      std::back_inserter(logits));
  }
  return logits;
}

}  // namespace

std::vector<RankedTrack> rank_tracks(Ensemble model, const Windows& windows,
                                     const EngineOptions& options, const World& world) {
  for (SavedModel& member : model.members) member.both_strands = false;
  EnsembleScorer scorer(model, windows.schema, options);
  const Shard& shard = windows.shard;
  const std::size_t labels = model.schema.labels.size();
  const std::vector<double> weights = gap_weights(shard, labels);
  const std::vector<int> tracks = track_places(windows.schema, model.schema);

  std::vector<double> sums(model.schema.tracks.size() + 1);  // The last counts stop signals.
  const Range mine = world.share(shard.size());
  ProgressBar progress("ranking tracks", "windows", static_cast<std::int64_t>(mine.size()));
  for (std::size_t row = mine.begin; row < mine.end && sums.back() == 0; ++row) {
    std::vector<int> channels = {-1};  // First none; a track without signal here changes nothing.
    for (const Run& run : shard.tracks[row]) {
      if (tracks[run.channel] >= 0 && run.channel != channels.back())
        channels.push_back(run.channel);
    }
    const std::vector<float> logits = score_without(scorer, windows, row, channels);
    for (std::size_t i = labels; i < logits.size(); ++i) {
      sums[tracks[channels[i / labels]]] +=
          weights[row * labels + i % labels] * (logits[i % labels] - logits[i]);
    }
    if (stop_requested()) sums.back() = 1;
    progress.advance(1);
  }
  world.sum(sums);
  if (sums.back() > 0) throw Interrupted("stopped while ranking tracks; the same command resumes");

  std::vector<RankedTrack> ranking;
  for (const TrackInfo& track : model.schema.tracks) {
    ranking.push_back({track.name, sums[ranking.size()]});
  }
  std::ranges::sort(ranking, {}, [](const RankedTrack& track) {
    return std::pair(-track.importance, std::string_view(track.name));
  });
  return ranking;
}

}  // namespace locusfit
