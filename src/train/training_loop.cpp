#include "train/training_loop.hpp"

#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "genome/track_files.hpp"
#include "model/initialise.hpp"
#include "train/fine_tune.hpp"
#include "train/kmer_seeds.hpp"

namespace locusfit {
namespace {

/// Each label's share of positive targets.
std::vector<double> priors_of(const Plan& plan, const SplitInfo& split) {
  const auto& positives = plan.per_window() ? split.label_positives : split.label_bases;
  const auto total = static_cast<double>(plan.per_window() ? split.samples() : split.scored_bases);
  std::vector<double> priors(positives.begin(), positives.end());
  for (double& prior : priors) prior /= total;
  return priors;
}

}  // namespace

Schema paper_schema(const ModelSettings& model) {
  const bool tiles = is_for_tiles(model);
  return {.window = tiles ? 5000 : 1000, .flank = 100, .per_base = tiles, .labels = {"simulated"}};
}

std::unique_ptr<ShardSet> with_listed_tracks(const RunConfig& config, const ShardSet& windows) {
  std::vector<std::string> names;
  for (const TrackInfo& track : windows.schema().tracks) names.push_back(track.name);
  if (embeds_words(config.model) && !names.empty()) {
    log_info("a k-mer embedding reads no tracks");
    names.clear();
  } else if (config.tracks.empty()) {
    return nullptr;
  } else {
    names = read_track_names(config.tracks, names);
  }
  // NOLINTNEXTLINE(modernize-make-unique): it would have to move the ShardSet, and that cannot.
  return std::unique_ptr<ShardSet>(new ShardSet(windows.with_tracks(names, config.shard_bytes())));
}

Plan plan_model(const RunConfig& config, const Schema& schema) {
  const InputShape input{schema.window, schema.has_sequence,
                         static_cast<int>(schema.tracks.size())};
  Plan plan(build_model(config.model, input, static_cast<int>(schema.labels.size())));
  if (!plan.per_window() && !schema.per_base) {
    throw Error(config.model.architecture +
                    " learns from labelled bases, but the data has one label a window",
                "prepare it with --labels and --tile, or choose another architecture");
  }
  return plan;
}

ModelState initial_state(const RunConfig& config, const Plan& plan, const ShardSet& training) {
  const Initialisation scheme = config.init == "he"       ? Initialisation::He
                                : config.init == "glorot" ? Initialisation::Glorot
                                                          : Initialisation::Torch;
  ModelState state{initial_parameters(plan, scheme, RandomKey(config.seed).at("weights"),
                                      priors_of(plan, training.info()))};
  if (!config.start_from.empty()) {
    adopt_weights(config.start_from, plan, training.schema(), state.parameters);
  } else if (config.init == "kmers") {
    seed_kernels(plan, training, state.parameters);
  }
  return state;
}

TrainingLoop::TrainingLoop(const RunConfig& config, const Plan& plan, ModelState state,
                           const ShardSet& training, const World& world)
    : world_(world),
      adam_(config.adam),
      options_(resolve(config.compute, world)),
      replica_(plan, options_, std::move(state), world),
      loader_(replica_.engine().plan(), training,
              {config.augment, config.batch, static_cast<std::uint64_t>(config.seed),
               config.shard_bytes(), world.rank(), world.size()}) {}

TrainingLoop::Wishes TrainingLoop::step(int epoch, std::size_t step, Wishes mine) {
  replica_.step(loader_.batch(epoch, step), adam_);
  std::array votes = {mine.stop ? 1.0 : 0.0, mine.save ? 1.0 : 0.0};
  world_.sum(votes);
  return {votes[0] > 0, votes[1] > 0};
}

}  // namespace locusfit
