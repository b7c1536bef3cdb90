#include "train/trainer.hpp"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "train/figures.hpp"
#include "train/stop_signals.hpp"
#include "train/tile_head.hpp"

namespace locusfit {
namespace {

Thresholds thresholds_at_half(const Schema& schema) {
  const std::vector<float> zero(schema.labels.size());
  return {zero, zero};
}

}  // namespace

EpochRecord measure_scores(const SplitScores& scores, const Thresholds& thresholds) {
  return {.valid_loss = mean_loss(scores.finest()),
          .valid = measure(scores.finest(), thresholds.base),
          .window_auc = measure(scores.windows, thresholds.window).auc};
}

SplitScores score_model(Engine& engine, const SavedModel& model, const ShardSet& windows,
                        const World& world) {
  ModelScorer scorer(engine, model, windows.schema());
  return score_split(scorer, windows, world);
}

TrainingData TrainingData::open(const Dataset& data, std::int64_t cache_bytes) {
  return {data.folder(), data.manifest().id, ShardSet(data, Split::Train, cache_bytes),
          ShardSet(data, Split::Valid, cache_bytes / 4)};
}

/// Whatever can be refused is refused before the folder's files are touched.
Trainer::Trainer(const RunConfig& config, const TrainingData& data, const fs::path& folder,
                 const World& world, const std::function<void()>& confirm)
    : config_(config), data_(data), world_(world), folder_(folder) {
  const RunIdentity identity{data.folder, data.id, config_values(config)};
  world.on_root([&] {
    folder_.require_fit(identity);
    if (fs::exists(folder)) folder_.take_over(confirm);  // So that all ranks read one checkpoint.
  });
  Checkpoint start;
  world.together([&] {
    listed_ = with_listed_tracks(config, data.train);
    start = starting_point();
  });
  progress_ = std::move(start.progress);
  best_ = std::move(start.best);
  const std::string place = fmt::format("{} {}", progress_.finished_epochs(), progress_.step);
  if (std::ranges::count(world.gather_bytes(place), place) < world.size()) {
    throw SharedFailure(fmt::format(
        "{}: the ranks see different checkpoints; use a folder that all nodes share, and if it is "
        "one, try again in a minute",
        folder.string()));
  }
  loop_ = std::make_unique<TrainingLoop>(config, Plan(best_.spec), std::move(start.state),
                                         training(), world);
  world.on_root([&] {
    if (!folder_.is_taken()) folder_.take_over(confirm);
    folder_.begin(identity);
    if (progress_.best_epoch == 0) return;
    folder_.save_model(best_);
    folder_.save_metrics(progress_);
  });
  announce();
}

Checkpoint Trainer::starting_point() const {
  const Schema& schema = training().schema();
  if (auto checkpoint = folder_.checkpoint()) {
    if (listed_ && checkpoint->best.schema.tracks != schema.tracks) {
      throw InputError(config_.tracks, "lists other tracks than when the run began",
                       "restore it to resume the run, or choose a new folder");
    }
    return std::move(*checkpoint);
  }
  const Plan plan = plan_model(config_, schema);
  Checkpoint start{.state = initial_state(config_, plan, training())};
  start.best = {plan.spec(), schema, config_.augment.reverse_complement, thresholds_at_half(schema),
                start.state.parameters};
  if (config_.tile_head) start.best.tile_head = fit_tile_head(plan, training());
  return start;
}

void Trainer::announce() {
  log_info("{} with {} parameters; {} windows an epoch, {} to validate; {}",
           config_.model.architecture, best_.weights.size(), loop_->loader().samples_per_epoch(),
           data_.valid.samples(), describe(loop_->options(), world_));
  if (config_.augment.shift > data_.train.schema().flank) {
    log_info("shifts stay within the data's flank of {} bases", data_.train.schema().flank);
  }
  if (progress_.finished_epochs() > 0 || progress_.step > 0) {
    log_info("resuming after {} epochs and {} steps", progress_.finished_epochs(), progress_.step);
  }
}

void Trainer::run(int pause_after) {
  while (!is_finished()) {
    if (progress_.finished_epochs() >= pause_after) return;
    train_epoch();
    validate();
    save_checkpoint();
    world_.on_root([&] {
      if (progress_.best_epoch == progress_.finished_epochs()) folder_.save_model(best_);
      folder_.save_metrics(progress_);
    });
  }
  world_.on_root([&] { folder_.mark_finished(summarise(progress_)); });
}

bool Trainer::is_finished() const {
  const int epochs = progress_.finished_epochs();
  return epochs >= config_.epochs || epochs - progress_.best_epoch >= config_.patience;
}

void Trainer::train_epoch() {
  const Loader& loader = loop_->loader();
  const int epoch = progress_.finished_epochs();
  ProgressBar bar(fmt::format("epoch {}", epoch + 1), "windows",
                  static_cast<std::int64_t>(loader.samples_per_epoch()),
                  static_cast<std::int64_t>(loader.samples_of(progress_.step).begin));
  while (progress_.step < loader.steps_per_epoch()) {
    Watchdog::report("taking a training step");
    const bool due = unrecorded_.seconds() >= config_.checkpoint_seconds;
    const auto wishes = loop_->step(epoch, progress_.step, {stop_requested(), due});
    bar.advance(std::ssize(loader.samples_of(progress_.step++)));
    if (wishes.stop || wishes.save) {
      collect_loss();
      save_checkpoint();
    }
    if (wishes.stop) {
      throw Interrupted(fmt::format("stopped in epoch {} after step {}; the same command resumes",
                                    epoch + 1, progress_.step));
    }
  }
  collect_loss();
}

void Trainer::collect_loss() {
  progress_.loss_sum += loop_->replica().take_loss();
  if (std::isfinite(progress_.loss_sum)) return;
  throw Diverged(fmt::format(
      "training diverged in epoch {}; lower train.learning_rate, or set train.clip_norm",
      progress_.finished_epochs() + 1));
}

void Trainer::validate() {
  Engine& engine = loop_->replica().engine();
  const SplitScores scores = score_model(engine, best_, data_.valid, world_);
  const Thresholds thresholds =
      config_.threshold == "f1" ? best_thresholds(scores) : thresholds_at_half(best_.schema);
  EpochRecord record = measure_scores(scores, thresholds);
  record.train_loss = std::exchange(progress_.loss_sum, 0) /
                      static_cast<double>(std::exchange(progress_.step, 0) * best_.spec.labels);
  record.seconds = std::exchange(progress_.seconds, 0) + std::exchange(unrecorded_, {}).seconds();

  const bool better =
      progress_.best_epoch == 0 || merit_of(figures_of(record), config_.monitor) >
                                       merit_of(figures_of(progress_.best()), config_.monitor);
  progress_.epochs.push_back(record);
  if (better) {
    progress_.best_epoch = progress_.finished_epochs();
    best_.thresholds = thresholds;
    best_.weights = engine.state().weights();
  }
  log_info("epoch {:>3}  loss {:<9.4g} validation: loss {:<9.4g} auc {:.4f}  f1 {:.4f}  {:.1f}s{}",
           progress_.finished_epochs(), record.train_loss, record.valid_loss, record.valid.auc,
           record.valid.f1, record.seconds, better ? "  best" : "");
}

void Trainer::save_checkpoint() {
  Watchdog::report("saving a checkpoint");
  progress_.seconds += std::exchange(unrecorded_, {}).seconds();
  world_.on_root(
      [&] { folder_.save_checkpoint(progress_, loop_->replica().engine().state(), best_); });
}

}  // namespace locusfit
