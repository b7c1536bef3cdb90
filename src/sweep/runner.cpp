#include "sweep/runner.hpp"

namespace locusfit {
namespace {

Figures measure_run(const fs::path& run, const ShardSet& windows, const RunConfig& config,
                    const World& world) {
  SavedModel model;
  world.together([&] { model = load_model(run); });
  Engine engine(Plan(model.spec), resolve(config.compute, world), {model.weights});
  return figures_of(measure_scores(score_model(engine, model, windows, world), model.thresholds));
}

}  // namespace

TaskRunner::TaskRunner(SweepFolder folder, const fs::path& data, Values machine,
                       std::string rank_by, std::int64_t cache_bytes)
    : folder_(std::move(folder)),
      dataset_(data),
      data_(TrainingData::open(dataset_, cache_bytes)),
      machine_(std::move(machine)),
      rank_by_(std::move(rank_by)) {}

const Folds& TaskRunner::folds(int count) {
  const std::scoped_lock lock(mutex_);
  return folds_.try_emplace(count, data_, count).first->second;
}

Result TaskRunner::result_of(const Progress& progress) const {
  Result result{progress.finished_epochs(), progress.best_epoch, 0, figures_of(progress.best())};
  for (const EpochRecord& epoch : progress.epochs) {
    result.seconds += epoch.seconds;
    result.curve.push_back(merit_of(figures_of(epoch), rank_by_));
  }
  return result;
}

Json TaskRunner::run(const Assignment& assignment, const World& world,
                     const std::function<void()>& confirm) {
  Values values = assignment.values;
  values.insert(machine_.begin(), machine_.end());
  const RunConfig config = parse_config(to_settings(values));
  if (assignment.is_test) {
    const ShardSet test(dataset_, Split::Test, 0);
    if (test.samples() == 0) return result_entry("done", {});
    return result_entry(
        "done", {.figures = measure_run(folder_.trial(assignment.trial), test, config, world)});
  }

  const auto fold = assignment.folds == 0
                        ? nullptr
                        : folds(assignment.folds).hold_out(assignment.fold, config.shard_bytes());
  const fs::path run = fold ? folder_.fold(assignment.task) : folder_.trial(assignment.trial);
  Trainer trainer(config, fold ? fold->training : data_, run, world, confirm);
  const int one_more = trainer.progress().finished_epochs() + 1;
  trainer.run(assignment.is_suspect ? std::min(one_more, assignment.pause_after)
                                    : assignment.pause_after);
  Result result = result_of(trainer.progress());
  if (!trainer.is_finished()) {
    if (result.epochs < assignment.pause_after) return {{"event", "cleared"}};
    return result_entry("paused", result);
  }
  if (fold) result.figures = measure_run(run, fold->held_out, config, world);
  return result_entry("done", result);
}

}  // namespace locusfit
