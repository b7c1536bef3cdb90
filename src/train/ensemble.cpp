#include "train/ensemble.hpp"

#include <set>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "infer/ensemble_scorer.hpp"
#include "infer/evaluate.hpp"
#include "train/trainer.hpp"

namespace locusfit {
namespace {

/// An ensemble among the runs brings in each of its networks.
struct Parts {
  std::vector<SavedModel> networks;
  RunIdentity identity;
};

Parts gather_parts(const std::vector<fs::path>& runs) {
  Parts parts{.identity = RunFolder(runs.at(0)).identity()};
  parts.identity.members.clear();
  std::set<fs::path> seen;
  for (const fs::path& run : runs) {
    const RunFolder folder(run);
    const RunIdentity own = folder.identity();
    if (own.data_id != parts.identity.data_id) parts.identity.data_id.clear();
    if (own.settings.at("train.threshold") == "f1") parts.identity.settings["train.threshold"] = "f1";
    for (const fs::path& member : folder.member_runs()) {
      const fs::path& place = parts.identity.members.emplace_back(fs::weakly_canonical(fs::absolute(member)));
      if (!seen.insert(place).second) throw InputError(member, "is given twice", "name each run once");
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
    const EpochRecord alone = measure_scores(scores_of(Ensemble({network})), network.thresholds);
    summary["members"].push_back(
        {{"run", identity.members.at(index++)}, {"valid", validation_figures(alone)}});
  }
  return summary;
}

void save(RunFolder& folder, const RunIdentity& identity, const Ensemble& model, const Json& summary) {
  folder.take_over([] {});
  folder.begin(identity);
  folder.save_model(model);
  folder.mark_finished(summary);
}

}  // namespace

Json join_runs(const std::vector<fs::path>& runs, const fs::path& data, const fs::path& output,
               const ComputeSettings& compute, const World& world) {
  if (!is_vacant(output)) throw InputError(output, "already exists", "choose a new or empty folder");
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
  const Json summary = validate(model, parts.identity, ShardSet(dataset, Split::Valid, 0),
                                resolve(compute, world), world);
  world.on_root([&] {
    StagedPath staged(output);
    {
      RunFolder folder(staged.path());
      save(folder, parts.identity, model, summary);
    }
    staged.publish();
  });
  return summary;
}

}  // namespace locusfit
