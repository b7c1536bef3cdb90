#include "metrics/metrics.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "metrics/assessment.hpp"
#include "metrics/comparison.hpp"
#include "metrics/curves.hpp"

namespace locusfit {
namespace {

/// `levels` distinct scores, so that few of them make many ties. Positives score `lift` higher.
ScoreTable random_table(RandomKey key, std::uint32_t size, int levels, float lift) {
  ScoreTable table;
  for (std::uint32_t i = 0; i < size; ++i) {
    const bool positive = i % 3 == 0;
    const auto score = static_cast<float>(key.at(i).below(levels)) + (positive ? lift : 0);
    table.push_back(tally_of(score, i, positive));
  }
  sort_table(table);
  return table;
}

TEST(Metrics, AucCountsOrderedPairsWithTiesAsHalves) {
  for (int seed = 0; seed < 30; ++seed) {
    const ScoreTable table = random_table(RandomKey(seed), 60, 2 + seed, 1);
    double wins = 0;
    for (const Tally& a : table) {
      for (const Tally& b : table) {
        if (a.positives > b.positives) wins += a.score > b.score ? 1 : a.score == b.score ? 0.5 : 0;
      }
    }
    EXPECT_NEAR(measure(table, 0).auc, wins / (20 * 40), 1e-12);
  }
}

TEST(Metrics, BestThresholdBeatsEveryOther) {
  for (int seed = 0; seed < 20; ++seed) {
    const ScoreTable table = random_table(RandomKey(seed), 80, 12, 3);
    const double best = measure(table, best_f1_threshold(table, 0)).f1;
    for (const Tally& tally : table) EXPECT_LE(measure(table, tally.score).f1, best);
  }
}

TEST(Metrics, OneClassHasNoAucAndIsLeftOutOfTheMean) {
  const std::vector<ScoreTable> tables = {{{1, 0, 0, 5}}, {{2, 0, 1, 0}, {1, 1, 0, 4}}};
  EXPECT_TRUE(std::isnan(measure(tables[0], 0).auc));
  EXPECT_EQ(measure(tables, std::vector{0.0F, 0.0F}).auc, 1);
}

TEST(ScoreHistogram, RoundsDownByUnderTwoPartsInAThousand) {
  ScoreHistogram histogram;
  for (int i = 0; i < 2000; ++i) {
    const auto score = static_cast<float>(std::sinh(30 * RandomKey(i).uniform() - 15));
    ScoreTable table;
    histogram.add(score, true);
    histogram.move_to(table, 7);
    ASSERT_EQ(table.size(), 1);
    EXPECT_LE(table[0].score, score);
    EXPECT_LE(score - table[0].score, std::abs(score) / 512);
  }
}

TEST(ScoreHistogram, KeepsBedScoresExactly) {
  ScoreHistogram histogram;
  for (int score = -1000; score <= 1000; ++score) histogram.add(static_cast<float>(score), false);
  histogram.add(-0.0F, true);
  ScoreTable table;
  histogram.move_to(table, 0);
  ASSERT_EQ(table.size(), 2001);
  for (int i = 0; i < 2001; ++i) EXPECT_EQ(table[i].score, static_cast<float>(i - 1000));
  EXPECT_EQ(table[1000].positives, 1);
}

TEST(Assessment, IntervalsAndChanceBandCoverRandomScoresAsOftenAsTheyClaim) {
  ThreadPool pool(1);
  int in_interval = 0;
  int in_band = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Assessment result =
        assess(std::array{random_table(RandomKey(seed), 90, 1000, 0)}, std::vector{0.0F}, pool);
    in_interval += result.low.auc <= 0.5 && result.high.auc >= 0.5;
    in_band += result.metrics.auc >= result.chance_auc.front() &&
               result.metrics.auc <= result.chance_auc.back();
  }
  EXPECT_NEAR(in_interval, 190, 8);
  EXPECT_NEAR(in_band, 190, 8);
}

TEST(Comparison, PairingCancelsWhatTheModelsShareAndStillCoversTheTruth) {
  ThreadPool pool(1);
  int covered = 0;
  for (int seed = 0; seed < 100; ++seed) {
    std::vector<Contender> twins(2, {{random_table(RandomKey(seed), 120, 1000, 300)}, {0}});
    for (std::size_t twin = 0; twin < 2; ++twin) {
      for (Tally& tally : twins[twin].tables[0]) {
        tally.score += static_cast<float>(RandomKey(seed).at(twin).at(tally.block).below(200));
      }
      sort_table(twins[twin].tables[0]);
    }
    const auto [own, lead] = compare(twins, 0, pool)[1];
    EXPECT_LT(lead.high.auc - lead.low.auc, (own.high.auc - own.low.auc) / 2);
    covered += lead.low.auc <= 0 && lead.high.auc >= 0;
  }
  EXPECT_NEAR(covered, 95, 5);
}

TEST(Curves, EncloseTheAucAndTheAveragePrecision) {
  for (int seed = 0; seed < 20; ++seed) {
    const ScoreTable table = random_table(RandomKey(seed), 300, 3 + 5 * seed, 1.0F + seed);
    const Curves curves = trace_plain_curves(table);
    double area = 0;
    for (std::size_t i = 1; i < curves.roc.size(); ++i) {
      area += (curves.roc[i].x - curves.roc[i - 1].x) * (curves.roc[i].y + curves.roc[i - 1].y) / 2;
    }
    double precision = 0;
    for (const CurvePoint& point : curves.precision) precision += point.y / curves.precision.size();
    EXPECT_NEAR(area, measure(table, 0).auc, 1e-3);
    EXPECT_NEAR(precision, measure(table, 0).average_precision, 1e-3);
  }
  EXPECT_TRUE(trace_plain_curves({{1, 0, 0, 5}}).roc.empty());
}

bool covers(const CurvePoint& point, double value) {
  return point.interval.low <= value && value <= point.interval.high;
}

TEST(Curves, BandsCoverRandomScoresAsOftenAsTheyClaim) {
  ThreadPool pool(1);
  std::array<int, 3> covered{};
  for (int seed = 0; seed < 60; ++seed) {
    const Curves curves = trace_curves(random_table(RandomKey(seed), 300, 100'000, 0), pool);
    covered[0] += covers(curves.roc[140], curves.roc[140].x);
    covered[1] += covers(curves.roc_chance[140], curves.roc[140].y);
    covered[2] += covers(curves.precision_chance[100], curves.precision[100].y);
  }
  for (const int count : covered) EXPECT_NEAR(count, 56, 4);
}

TEST(Curves, TrueProbabilitiesLieOnTheCalibrationDiagonal) {
  ScoreTable table;
  for (std::uint32_t i = 0; i < 3000; ++i) {
    const double chance = RandomKey(1).at(i).uniform();
    table.push_back(
        tally_of(std::log(chance / (1 - chance)), i, RandomKey(2).at(i).uniform() < chance));
  }
  sort_table(table);
  ThreadPool pool(1);
  const Curve curve = trace_curves(table, pool).calibration;
  ASSERT_EQ(curve.size(), 10);
  EXPECT_GE(std::ranges::count_if(curve, [](const CurvePoint& p) { return covers(p, p.x); }), 8);
  for (const CurvePoint& point : curve) EXPECT_LT(point.interval.high - point.interval.low, 0.14);
}

}  // namespace
}  // namespace locusfit
