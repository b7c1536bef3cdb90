#include "train/ensemble.hpp"

#include <set>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "infer/ensemble_scorer.hpp"
#include "infer/evaluate.hpp"

namespace locusfit {
namespace {

RunConfig alone(RunConfig config) {
  config.seeds = 1;
  config.partners.clear();
  return config;
}

/// A partner says what its network is and how it learns. What concerns the whole run is `main`'s.
RunConfig partner_config(const std::string& name, const RunConfig& main) {
  RunConfig partner = parse_config(read_settings(name));
  partner.tracks = main.tracks;
  partner.compute = main.compute;
  partner.epochs = main.epochs;
  partner.seed = main.seed;
  partner.threshold = main.threshold;
  partner.memory_mb = main.memory_mb;
  partner.checkpoint_seconds = main.checkpoint_seconds;
  partner.stall_seconds = main.stall_seconds;
  return partner;
}

/// To fine-tune an ensemble, each network starts from the one in its place.
void start_from_members(const fs::path& run, std::vector<RunConfig>& members) {
  const std::vector<fs::path> sources = RunFolder(run).member_runs();
  if (sources.size() == 1) return;
  if (sources.size() != members.size()) {
    throw InputError(run, fmt::format("has {} networks, not {}", sources.size(), members.size()),
                     "use its config.ini, or start from one of its members");
  }
  for (std::size_t i = 0; i < members.size(); ++i) members[i].start_from = sources[i];
}

/// Refuses networks that cannot be built for this data, or cannot be joined.
std::vector<RunConfig> member_configs(const RunConfig& config, const Schema& data) {
  std::vector<RunConfig> kinds = {config};
  for (const std::string& name : config.partners) {
    const RunConfig partner = partner_config(name, config);
    if (data.has_sequence || !embeds_words(partner.model)) {
      kinds.push_back(partner);
    } else {
      log_info("{} is left out: it reads only sequence, and the data has none", name);
    }
  }
  std::vector<RunConfig> members;
  std::vector<SavedModel> untrained;
  for (int repeat = 0; repeat < config.seeds; ++repeat) {
    for (const RunConfig& kind : kinds) {
      // Runs of neighbouring seeds then share no member.
      const auto seed = RandomKey(config.seed).at(members.size()).below(1'000'000'000);
      members.emplace_back(alone(kind)).seed = static_cast<std::int64_t>(seed);
      untrained.push_back({plan_model(kind, data).spec(), {.window = data.window}});
    }
  }
  [[maybe_unused]] const Ensemble trial(std::move(untrained));
  if (!config.start_from.empty()) start_from_members(config.start_from, members);
  return members;
}

/// An ensemble among the runs brings in each of its networks.
struct Parts {
  std::vector<SavedModel> networks;
  RunIdentity identity;
};

Parts gather_parts(const std::vector<fs::path>& runs) {
  Parts parts{.identity = RunFolder(runs.at(0)).identity()};
  parts.identity.members.clear();
  parts.identity.settings["ensemble.seeds"] = "1";
  parts.identity.settings["ensemble.with"] = "";
  std::set<fs::path> seen;
  for (const fs::path& run : runs) {
    const RunFolder folder(run);
    const RunIdentity own = folder.identity();
    if (own.data_id != parts.identity.data_id) parts.identity.data_id.clear();
    if (own.settings.at("train.threshold") == "f1") {
      parts.identity.settings["train.threshold"] = "f1";
    }
    for (const fs::path& member : folder.member_runs()) {
      const fs::path& place =
          parts.identity.members.emplace_back(fs::weakly_canonical(fs::absolute(member)));
      if (!seen.insert(place).second) {
        throw InputError(member, "is given twice", "name each run once");
      }
    }
    std::ranges::move(load_ensemble(run).members, std::back_inserter(parts.networks));
  }
  return parts;
}

/// Sets the model's thresholds, and returns the summary of it and its networks.
Json validate(Ensemble& model, const RunIdentity& identity, const ShardSet& windows,
              const EngineOptions& options, const World& world) {
  const auto scores_of = [&](const Ensemble& ensemble) {
    EnsembleScorer scorer(ensemble, windows.schema(), options);
    return score_split(scorer, windows, world);
  };
  const SplitScores scores = scores_of(model);
  if (identity.settings.at("train.threshold") == "f1") model.thresholds = best_thresholds(scores);
  Json summary = {{"valid", validation_figures(measure_scores(scores, model.thresholds))}};
  for (std::size_t index = 0; const SavedModel& network : model.members) {
    const EpochRecord own = measure_scores(scores_of(Ensemble({network})), network.thresholds);
    summary["members"].push_back(
        {{"run", identity.members.at(index++)}, {"valid", validation_figures(own)}});
  }
  return summary;
}

}  // namespace

Json train_ensemble(const RunConfig& config, const TrainingData& data, const fs::path& output,
                    const World& world) {
  const std::vector<RunConfig> configs = member_configs(config, data.train.schema());
  with_listed_tracks(config, data.train);  // A faulty list is refused before the folder is made.
  RunIdentity identity{data.folder, data.id, config_values(config)};
  for (std::size_t number = 1; number <= configs.size(); ++number) {
    identity.members.push_back(fs::path("members") / std::to_string(number));
  }
  RunFolder folder(output);
  world.on_root([&] {
    folder.require_fit(identity);
    folder.take_over([] {});
    folder.begin(identity);
  });
  std::vector<SavedModel> networks;
  for (std::size_t index = 0; index < configs.size(); ++index) {
    log_info("network {} of {}", index + 1, configs.size());
    Trainer trainer(configs[index], data, output / identity.members[index], world);
    trainer.run();
    networks.push_back(trainer.best());
  }
  Ensemble model(std::move(networks));
  Json summary = validate(model, identity, data.valid, resolve(config.compute, world), world);
  world.on_root([&] {
    folder.save_model(model);
    folder.mark_finished(summary);
  });
  return summary;
}

Json join_runs(const std::vector<fs::path>& runs, const fs::path& data, const fs::path& output,
               const ComputeSettings& compute, const World& world) {
  if (!is_vacant(output))
    throw InputError(output, "already exists", "choose a new or empty folder");
  Parts parts = gather_parts(runs);
  Ensemble model(std::move(parts.networks));
  if (data.empty() && parts.identity.data_id.empty()) {
    throw UsageError("the runs were trained on different data",
                     "name the data to validate the ensemble on with --data");
  }
  const Dataset dataset = open_run_data(runs[0], data);
  require_labels(model.schema, dataset);
  parts.identity.data_folder = dataset.folder();
  if (dataset.manifest().id != parts.identity.data_id) parts.identity.data_id.clear();
  Json summary = validate(model, parts.identity, ShardSet(dataset, Split::Valid, 0),
                          resolve(compute, world), world);
  world.on_root([&] {
    StagedPath staged(output);
    {
      RunFolder folder(staged.path());
      folder.take_over([] {});
      folder.begin(parts.identity);
      folder.save_model(model);
      folder.mark_finished(summary);
    }
    staged.publish();
  });
  return summary;
}

}  // namespace locusfit
