#include "report/report.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "report/sections.hpp"
#include "sweep/queue.hpp"
#include "sweep/ranking.hpp"
#include "train/run_folder.hpp"

namespace locusfit {
namespace {

/// A run, or a sweep with its best run so far.
class Subject {
 public:
  explicit Subject(const fs::path& folder) : folder_(folder), run_(folder) {
    if (fs::exists(folder / "run.json")) return;
    if (!fs::exists(folder / "sweep.json")) {
      throw InputError(folder, fs::exists(folder) ? "holds no run or sweep" : "does not exist",
                       "name a folder that `locusfit train`, `ensemble` or `sweep` wrote");
    }
    queue_.emplace(SweepFolder(folder));
    const std::vector<Standing> standings = rank_settings(queue_->refresh());
    if (standings.empty() || standings.front().valid.count == 0) {
      throw InputError(folder, "has no trial with a result yet", "see `locusfit status`");
    }
    run_ = queue_->folder().trial(standings.front().best().id);
  }

  [[nodiscard]] const fs::path& run() const { return run_; }
  [[nodiscard]] const Board* sweep() const { return queue_ ? &queue_->board() : nullptr; }

  /// The folder that the user named, or else the one of this `name` that holds results, if any.
  [[nodiscard]] fs::path results(const fs::path& named, const char* name) const {
    if (!named.empty() && !fs::exists(named / "summary.json")) {
      throw InputError(named, fmt::format("holds no results for --{}", name), "check the path");
    }
    for (const fs::path& folder : {named, run_ / name, folder_ / name}) {
      if (!folder.empty() && fs::exists(folder / "summary.json")) return folder;
    }
    return {};
  }

 private:
  fs::path folder_;
  fs::path run_;
  std::optional<TrialQueue> queue_;
};

std::string name_of(const fs::path& folder) {
  const fs::path whole = fs::absolute(folder).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

std::string describe(const Subject& subject, const Ensemble& model, const Dataset& data) {
  std::uint64_t parameters = 0;
  for (const SavedModel& member : model.members) parameters += member.weights.size();
  std::string text = model.members.size() > 1
                         ? fmt::format("ensemble of {} networks", model.members.size())
                         : RunFolder(subject.run()).identity().settings.at("model.architecture");
  if (subject.sweep() != nullptr) {
    text =
        fmt::format("The best of {}: {}", counted(subject.sweep()->trials().size(), "trial"), text);
  }
  const Schema& schema = data.schema();
  return fmt::format(
      "{} · {} · data “{}”: {} of {}{}", text, counted(parameters, "parameter"),
      name_of(data.folder()), schema.per_base ? "tiles" : "windows", counted(schema.window, "base"),
      schema.tracks.empty() ? "" : " with " + counted(schema.tracks.size(), "track"));
}

/// None if the folder's baselines scored other windows.
std::optional<Rivals> find_rivals(const fs::path& folder, const Dataset& data,
                                  const Evaluation& evaluation, const Ensemble& model,
                                  ThreadPool& pool) {
  const std::array network = {Contender{evaluation.scores.windows, model.thresholds.window}};
  for (const BaselineSet& set : load_scores(folder)) {
    if (set.data_id != data.manifest().id || set.split != evaluation.split) continue;
    const std::vector<ScoreTable>& tables = set.models.front().scores.tables;
    if (tables.size() != evaluation.labels.size() || tables[0].size() != evaluation.windows.samples)
      continue;
    Leaderboard board = rank_baselines({&set, 1}, network, pool);
    const auto best = std::ranges::find(set.models, board.models[1].name, &ScoredModel::name);
    return Rivals{std::move(board), *best};
  }
  return std::nullopt;
}

}  // namespace

WrittenReport write_report(const ReportConfig& config) {
  Page page(config.output);
  const Subject subject(config.subject);
  const fs::path baselines = subject.results(config.baselines, "baselines");
  const fs::path motifs = subject.results(config.motifs, "motifs");
  const fs::path tracks = subject.results(config.tracks, "tracks");
  const Dataset data = open_run_data(subject.run(), config.data);
  const Ensemble model = load_ensemble(subject.run());
  const Split split = config.split.value_or(
      data.manifest()[Split::Test].samples() > 0 ? Split::Test : Split::Valid);
  const World alone;
  const Evaluation evaluation = evaluate_model(model, data, split, config.compute, alone);
  ThreadPool pool(alone.threads(config.compute.threads));

  const auto rivals =
      baselines.empty() ? std::nullopt : find_rivals(baselines, data, evaluation, model, pool);
  if (!baselines.empty() && !rivals) {
    const auto cause = fmt::format("holds no baselines for the {} split of {}", split_name(split),
                                   data.folder().string());
    if (!config.baselines.empty()) {
      throw InputError(baselines, cause, "run `locusfit baseline` with this --data and --split");
    }
    log_info("{} {}, so they are left out", baselines.string(), cause);
  }
  std::vector<Omission> omissions;
  if (!rivals) {
    omissions.push_back(
        {"baselines", fmt::format("baseline --split {} --against", split_name(split))});
  }
  if (motifs.empty() && model.schema.has_sequence) omissions.push_back({"motifs", "motifs"});
  if (tracks.empty() && !model.schema.tracks.empty()) {
    omissions.push_back({"track importance", "select-tracks"});
  }

  page.set_title(name_of(config.subject), describe(subject, model, data));
  add_performance(page, evaluation, rivals, pool);
  if (rivals) add_baselines(page, *rivals, evaluation.windows);
  if (subject.sweep() != nullptr) add_sweep(page, *subject.sweep());
  if (!motifs.empty()) add_motifs(page, motifs);
  if (!tracks.empty()) add_tracks(page, tracks);
  add_training(page, subject.run());
  add_data(page, data, pool);
  add_repeating(page, subject.run(), subject.sweep(), omissions);
  if (data.manifest().id != RunFolder(subject.run()).identity().data_id) {
    page.add_headline("Trained on", "other data", "so it may have seen these windows", true);
  }
  page.save();
  log_info("Wrote {}, and its figures in {}.", config.output.string(),
           page.figure_folder().string());
  return {page.sections(), page.figure_files()};
}

}  // namespace locusfit
