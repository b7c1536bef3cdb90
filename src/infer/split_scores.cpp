#include "infer/split_scores.hpp"

#include <algorithm>
#include <cmath>

#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "engine/logistic.hpp"
#include "metrics/metrics.hpp"

namespace locusfit {
namespace {

/// Neighbouring bases are not independent, so the bootstrap draws whole groups of windows.
constexpr std::size_t base_blocks = 64;

/// Fills the tables from windows in ascending order.
class Tabulator {
 public:
  Tabulator(const ShardSet& shards, int positions)
      : schema_(shards.schema()),
        labels_(schema_.labels.size()),
        samples_(shards.samples()),
        positions_(positions) {
    scores_.windows.resize(labels_);
    if (schema_.per_base && positions == schema_.window) scores_.bases.resize(labels_);
    histograms_.resize(scores_.bases.size());
  }

  /// `scores` is [positions, labels], and `pooled` [labels].
  void add(const Shard& shard, std::size_t row, std::size_t sample, const float* scores,
           const float* pooled) {
    const auto block =
        static_cast<std::uint32_t>(sample * std::min(base_blocks, samples_) / samples_);
    if (block != block_) finish_block();
    block_ = block;
    states_.assign(positions_, Negative);
    if (positions_ > 1) mark(shard.masked[row], Masked, 0);
    for (std::size_t label = 0; label < labels_; ++label) {
      if (!histograms_.empty()) count_bases(shard.sites[row], label, scores);
      const bool positive = shard.labels[row * labels_ + label] != 0;
      scores_.windows[label].push_back({pooled[label], static_cast<std::uint32_t>(sample),
                                        positive ? 1U : 0U, positive ? 0U : 1U});
    }
  }

  SplitScores finish() && {
    finish_block();
    return std::move(scores_);
  }

 private:
  enum State : std::uint8_t { Negative, Positive, Masked };

  void mark(std::span<const Run> runs, State state, std::size_t channel) {
    for (const Run& run : runs) {
      if (std::cmp_not_equal(run.channel, channel)) continue;
      std::fill(states_.begin() + std::clamp(run.start - schema_.flank, 0, positions_),
                states_.begin() + std::clamp(run.end - schema_.flank, 0, positions_), state);
    }
  }

  void count_bases(std::span<const Run> sites, std::size_t label, const float* scores) {
    mark(sites, Positive, label);
    for (std::size_t at = 0; at < states_.size(); ++at) {
      if (states_[at] == Masked) continue;
      histograms_[label].add(scores[at * labels_ + label], states_[at] == Positive);
    }
    mark(sites, Negative, label);
  }

  void finish_block() {
    for (std::size_t i = 0; i < histograms_.size(); ++i) {
      histograms_[i].move_to(scores_.bases[i], block_);
    }
  }

  const Schema& schema_;
  std::size_t labels_;
  std::size_t samples_;
  int positions_;
  std::uint32_t block_ = 0;
  std::vector<State> states_;
  std::vector<ScoreHistogram> histograms_;
  SplitScores scores_;
};

SplitScores score_share(Scorer& scorer, const ShardSet& shards, Range mine) {
  const std::size_t labels = shards.schema().labels.size();
  Tabulator tabulator(shards, scorer.positions());
  ProgressBar progress("scoring", "windows", static_cast<std::int64_t>(mine.size()));
  for (std::size_t index = 0; index < shards.shards(); ++index) {
    const std::size_t first = shards.first_sample(index);
    const std::size_t begin = std::max(mine.begin, first);
    const std::size_t end = std::min(mine.end, shards.first_sample(index + 1));
    if (begin >= end) continue;
    const auto shard = shards.load(index);
    for (std::size_t sample = begin; sample < end; sample += scorer.batch_size()) {
      Watchdog::report("scoring");
      const Range rows{sample - first, std::min(sample + scorer.batch_size(), end) - first};
      const std::vector<float> scores = scorer.score(*shard, rows);
      if (std::ranges::any_of(scores, [](float score) { return std::isnan(score); })) {
        throw Error("the model has diverged: some scores are not numbers",
                    "train with a lower train.learning_rate, or set train.clip_norm");
      }
      const std::vector<float> pooled = scorer.pool(*shard, rows, scores);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        tabulator.add(*shard, rows.begin + i, sample + i, &scores[i * labels * scorer.positions()],
                      &pooled[i * labels]);
      }
      progress.advance(static_cast<std::int64_t>(rows.size()));
    }
  }
  return std::move(tabulator).finish();
}

}  // namespace

SplitScores score_split(Scorer& scorer, const ShardSet& shards, const World& world) {
  SplitScores scores;
  world.together([&] { scores = score_share(scorer, shards, world.share(shards.samples())); });
  for (auto* tables : {&scores.windows, &scores.bases}) {
    for (ScoreTable& table : *tables) {
      table = world.gather(table);
      sort_table(table);
    }
  }
  return scores;
}

Thresholds best_thresholds(const SplitScores& scores) {
  Thresholds thresholds;
  for (std::size_t label = 0; label < scores.windows.size(); ++label) {
    thresholds.window.push_back(best_f1_threshold(scores.windows[label], 0));
    thresholds.base.push_back(best_f1_threshold(scores.finest()[label], 0));
  }
  return thresholds;
}

double mean_loss(const std::vector<ScoreTable>& tables) {
  double loss = 0;
  double count = 0;
  for (const ScoreTable& table : tables) {
    for (const Tally& tally : table) {
      const auto positives = static_cast<double>(tally.positives);
      const auto negatives = static_cast<double>(tally.negatives);
      loss += positives * cross_entropy(tally.score, 1) + negatives * cross_entropy(tally.score, 0);
      count += positives + negatives;
    }
  }
  return loss / count;
}

}  // namespace locusfit
