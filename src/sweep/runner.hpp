#pragma once

#include <mutex>

#include "sweep/folds.hpp"
#include "sweep/schedule.hpp"
#include "sweep/sweep_folder.hpp"

namespace locusfit {

/// Does a worker's tasks, on data that it reads once. Safe to share between threads.
class TaskRunner {
 public:
  /// `machine` holds the values of keys that a trial leaves open.
  TaskRunner(SweepFolder folder, const fs::path& data, Values machine, std::string rank_by,
             std::int64_t cache_bytes);

  /// Returns the journal entry that ends the claim, or throws as a Trainer does. A suspect gets one
  /// epoch. `confirm` must throw if the claim was taken over. Collective.
  Json run(const Assignment& assignment, const World& world, const std::function<void()>& confirm);

 private:
  [[nodiscard]] Result result_of(const Progress& progress) const;
  const Folds& folds(int count);

  SweepFolder folder_;
  Dataset dataset_;
  TrainingData data_;
  Values machine_;
  std::string rank_by_;
  std::mutex mutex_;
  std::map<int, Folds> folds_;
};

}  // namespace locusfit
