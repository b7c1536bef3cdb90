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

/// One channel to blank in one window.
struct Trial {
  int channel = -1;   // Or none.
  double weight = 1;  // The windows that it stands for.
};

/// For each window no trials, or else first one that blanks nothing. Only a track with signal there
/// can matter. A common one is tried in an even sample of each class's windows: the more tracks
/// there are, the smaller, since a rough order is then enough to halve them.
std::vector<std::vector<Trial>> plan_trials(const Shard& shard, std::span<const int> tracks) {
  constexpr std::size_t budget = 8'000;  // Predictions for each class.
  constexpr std::size_t least_sample = 8;
  std::vector<std::vector<std::size_t>> rows(2 * tracks.size());  // Of each channel and class.
  for (std::size_t row = 0; row < shard.size(); ++row) {
    for (const Run& run : shard.tracks[row]) {
      std::vector<std::size_t>& own = rows[2 * run.channel + (shard.is_positive(row) ? 1 : 0)];
      if (tracks[run.channel] >= 0 && (own.empty() || own.back() != row)) own.push_back(row);
    }
  }
  const std::size_t sample =
      std::max(budget / (tracks.size() - std::ranges::count(tracks, -1)), least_sample);
  std::vector<std::vector<Trial>> trials(shard.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::size_t count = rows[index].size();
    const std::size_t taken = std::min(count, sample);
    for (std::size_t i = 0; i < taken; ++i) {
      std::vector<Trial>& own = trials[rows[index][(2 * i + 1) * count / (2 * taken)]];
      if (own.empty()) own.emplace_back();
      own.push_back(
          {static_cast<int>(index / 2), static_cast<double>(count) / static_cast<double>(taken)});
    }
  }
  return trials;
}

/// [trials, labels] of one window.
std::vector<float> score_without(Scorer& scorer, const Windows& windows, std::size_t row,
                                 std::span<const Trial> trials) {
  std::vector<float> logits;
  for (std::size_t first = 0; first < trials.size(); first += scorer.batch_size()) {
    Shard batch;
    for (std::size_t i = first; i < std::min(first + scorer.batch_size(), trials.size()); ++i) {
      copy_window(windows.shard, row, batch);
      blank_last_window(batch, {0, windows.schema.window, trials[i].channel});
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

  const std::vector<std::vector<Trial>> trials = plan_trials(shard, tracks);

  std::vector<double> sums(model.schema.tracks.size() + 1);  // The last counts stop signals.
  const Range mine = world.share(shard.size());
  ProgressBar progress("ranking tracks", "windows", static_cast<std::int64_t>(mine.size()));
  for (std::size_t row = mine.begin; row < mine.end && sums.back() == 0; ++row) {
    const std::vector<Trial>& own = trials[row];
    const std::vector<float> logits = score_without(scorer, windows, row, own);
    for (std::size_t i = labels; i < logits.size(); ++i) {
      const Trial& trial = own[i / labels];
      sums[tracks[trial.channel]] +=
          trial.weight * weights[row * labels + i % labels] * (logits[i % labels] - logits[i]);
    }
    if (stop_requested()) sums.back() = 1;
    progress.advance(1);
  }
  world.sum(sums);
  if (sums.back() > 0) throw Interrupted("stopped while ranking tracks; the same command resumes");

  std::vector<RankedTrack> ranking;
  ranking.reserve(model.schema.tracks.size());
  for (const TrackInfo& track : model.schema.tracks) {
    ranking.push_back({track.name, sums[ranking.size()]});
  }
  std::ranges::sort(ranking, {}, [](const RankedTrack& track) {
    return std::pair(-track.importance, std::string_view(track.name));
  });
  return ranking;
}

}  // namespace locusfit
