#include "sweep/queue.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "support/scratch.hpp"
#include "sweep/ranking.hpp"

namespace locusfit {
namespace {

class Queue : public testing::Test {
 protected:
  Queue() { write_file(scratch / "sweep.json", R"({"version": 1, "data": "", "data_id": ""})"); }

  [[nodiscard]] TrialQueue open() const { return TrialQueue(SweepFolder(scratch.path())); }

  /// Trials with 1 to `count` kernels.
  [[nodiscard]] TrialQueue submit(int count, Values values = {}) const {
    for (int kernels = 1; kernels <= count; ++kernels) {
      values["model.kernels"] += std::to_string(kernels) + ',';
    }
    TrialQueue queue = open();
    queue.submit(expand_grid(to_settings(values), std::nullopt));
    return queue;
  }

  static Assignment claim(TrialQueue& queue, const std::string& name = "a", bool idle = true) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): throwing fails the test.
    return queue.claim(name + ".1.elsewhere.0", idle).value();
  }

  static int kernels_of(const Assignment& task) {
    return std::stoi(task.values.at("model.kernels"));
  }

  /// Of a trial that runs for 18 epochs unless it is paused.
  static Json result(const Assignment& task, double auc) {
    const int epochs = std::min(task.pause_after, 18);
    return result_entry(epochs == 18 ? "done" : "paused",
                        {epochs, epochs, 1, {{"auc", auc}}, std::vector(epochs, auc)});
  }

  /// Runs all tasks one by one, and returns how many.
  static int drain(TrialQueue& queue, const std::function<double(const Assignment&)>& auc) {
    int tasks = 0;
    for (; !is_finished(queue.refresh()); ++tasks) {
      const Assignment task = claim(queue);
      queue.settle(task, result(task, auc(task)));
    }
    return tasks;
  }

  Scratch scratch;
};

TEST_F(Queue, GivesOutTheLongestTrialFirst) {
  TrialQueue queue = submit(3);
  for (const int kernels : {3, 2, 1}) EXPECT_EQ(kernels_of(claim(queue)), kernels);
  EXPECT_FALSE(queue.claim("a", true));
  EXPECT_FALSE(is_finished(queue.board()));
}

TEST_F(Queue, RacingWorkersEachGetOtherTasks) {
  (void)submit(200, {{"sweep.finalists", "1"}});
  std::vector<std::vector<std::string>> taken(8);
  ThreadPool(8).run([&](int worker) {
    TrialQueue queue = open();
    while (!is_finished(queue.refresh())) {
      const auto task = queue.claim(fmt::format("{}.1.elsewhere.0", worker), true);
      if (task && queue.settle(*task, result(*task, 0.5))) taken[worker].push_back(task->task);
      std::this_thread::yield();
    }
  });
  std::multiset<std::string> all;
  for (const auto& tasks : taken) all.insert(tasks.begin(), tasks.end());
  EXPECT_EQ(all.size(), 201);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 201);
}

TEST_F(Queue, ALateWorkerCannotReplaceTheResult) {
  TrialQueue late = submit(1, {{"sweep.lease_seconds", "0.5"}});
  const Assignment stale = claim(late);
  TrialQueue heir = open();
  const Stopwatch clock;
  std::optional<Assignment> taken;
  while (!(taken = heir.claim("b.1.elsewhere.0", true))) nap({}, 0.01);
  EXPECT_GE(clock.seconds(), 0.5);
  EXPECT_FALSE(late.settle(stale, result(stale, 0.1)));
  EXPECT_TRUE(heir.settle(*taken, result(*taken, 0.9)));
  EXPECT_FALSE(late.settle(stale, result(stale, 0.1)));
  EXPECT_EQ(open().refresh()[stale.task].result.figures.at("auc"), 0.9);
}

TEST_F(Queue, ACrashingTrialGetsItsLastTryAloneAndThenFails) {
  TrialQueue queue = submit(2, {{"sweep.retries", "2"}});
  const Json crash = {{"event", "crashed"}, {"cause", "a signal"}};
  for (int attempt = 0; attempt < 2; ++attempt) queue.settle(claim(queue, "a", false), crash);
  EXPECT_EQ(kernels_of(claim(queue, "a", false)), 1);
  const Assignment last = claim(queue);
  EXPECT_TRUE(last.is_suspect);
  queue.settle(last, crash);
  EXPECT_EQ(queue.board()[last.task].phase, Phase::Failed);
  EXPECT_EQ(queue.board()[last.task].cause, "a signal");
  queue.retry_failed();
  EXPECT_FALSE(claim(queue).is_suspect);
}

TEST_F(Queue, AnEntryEmptiedByAPowerCutIsDoneAgain) {
  TrialQueue queue = submit(1);
  const Assignment task = claim(queue);
  std::ofstream(scratch / "journal/0000002.json", std::ios::trunc).flush();
  TrialQueue rebooted = open();
  EXPECT_EQ(claim(rebooted).task, task.task);
}

TEST_F(Queue, HalvingTakesTheBestThirdToEachRungAndCanBeUndone) {
  Values rules = {{"sweep.halving", "true"}, {"sweep.first_rung", "2"}, {"sweep.reduction", "3"}};
  TrialQueue queue = submit(27, rules);
  const auto auc = [](const Assignment& task) { return 1.0 / kernels_of(task); };
  drain(queue, auc);
  for (const Trial& trial : queue.board().trials()) {
    const int kernels = std::stoi(trial.values.at("model.kernels"));
    EXPECT_EQ(queue.board()[trial.id].result.epochs, kernels <= 3 ? 18 : kernels <= 9 ? 6 : 2);
  }
  TrialQueue full = submit(27);
  EXPECT_EQ(drain(full, auc), 24 + 2);  // The two halted finalists are measured again.
}

TEST_F(Queue, HalvingDoesNotWaitForAStraggler) {
  TrialQueue queue =
      submit(4, {{"sweep.halving", "true"}, {"sweep.first_rung", "2"}, {"sweep.reduction", "3"}});
  claim(queue, "slow");
  for (int trial = 0; trial < 3; ++trial) {
    const Assignment task = claim(queue);
    queue.settle(task, result(task, 0.1 * kernels_of(task)));
  }
  const Assignment promoted = claim(queue);
  EXPECT_EQ(kernels_of(promoted), 3);
  EXPECT_EQ(promoted.pause_after, 6);
}

TEST_F(Queue, RanksByTheMeanOverSeedsThenByFoldsAndNeverByTheTest) {
  TrialQueue queue =
      submit(3, {{"train.seed", "1,2"}, {"sweep.finalists", "2"}, {"sweep.folds", "3"}});
  drain(queue, [](const Assignment& task) {
    const int kernels = kernels_of(task);
    if (task.is_test) return 0.1 * kernels;
    if (task.folds > 0) return 0.9 - 0.1 * kernels + 0.01 * task.fold;
    if (kernels == 1) return task.values.at("train.seed") == "1" ? 0.99 : 0.01;
    return 0.5 + 0.1 * kernels;
  });
  const std::vector<Standing> standings = rank_settings(queue.board());
  ASSERT_EQ(standings.size(), 3);
  EXPECT_EQ(standings[0].best().values.at("model.kernels"), "2");
  EXPECT_NEAR(standings[0].folds.mean.at("auc"), 0.71, 1e-12);
  EXPECT_NEAR(standings[0].folds.deviation.at("auc"), 0.01, 1e-12);
  EXPECT_EQ(standings[2].best().values.at("model.kernels"), "1");
  EXPECT_FALSE(standings[2].is_finalist);
}

}  // namespace
}  // namespace locusfit
