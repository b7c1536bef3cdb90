#include "train/run_folder.hpp"

#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "store/version.hpp"
#include "train/figures.hpp"

namespace locusfit {
namespace {

constexpr const char* identity_file = "run.json";
constexpr const char* checkpoint_file = "checkpoint.h5";
constexpr const char* summary_file = "summary.json";

/// More epochs continue a run.
bool may_change(const std::string& key, const std::string& before, const std::string& now) {
  return key == "train.epochs" ? std::stoll(now) >= std::stoll(before) : is_machine_key(key);
}

}  // namespace

RunIdentity RunFolder::identity() const {
  const fs::path file = path_ / identity_file;
  if (!fs::exists(file)) {
    throw InputError(path_, fs::exists(path_) ? "is not a run's folder" : "does not exist",
                     "name a folder that `locusfit train` wrote");
  }
  RunIdentity identity{.settings = config_values({})};  // For keys that are newer than the run.
  read_json(file, "restore it from a copy", [&](const Json& json) {
    require_known_version(json.at("version").get<int>(), run_format_version, file);
    identity.data_folder = json.at("data").get<std::string>();
    identity.data_id = json.at("data_id");
    for (const auto& [key, value] : json.at("settings").items()) identity.settings[key] = value;
    for (const Json& member : json.value("members", Json::array())) {
      identity.members.push_back(path_ / member.get<std::string>());
    }
  });
  return identity;
}

std::vector<fs::path> RunFolder::member_runs() const {
  const std::vector<fs::path> members = identity().members;
  return members.empty() ? std::vector{path_} : members;
}

void RunFolder::require_fit(const RunIdentity& run) const {
  if (is_vacant(path_)) return;
  if (!fs::exists(path_ / identity_file)) {
    throw InputError(path_, "exists and is not a run's folder", "choose a new or empty folder");
  }
  const RunIdentity stored = identity();
  const std::string fix = "repeat its command to resume it, or choose a new folder";
  if (stored.data_id != run.data_id) {
    throw InputError(path_, "holds a run on other data, from " + stored.data_folder.string(), fix);
  }
  for (const auto& [key, now] : run.settings) {
    const std::string& before = stored.settings.at(key);
    if (now == before || may_change(key, before, now)) continue;
    throw InputError(path_, fmt::format("holds a run with {} = {}, not {}", key, before, now), fix);
  }
  if (stored.members.size() != run.members.size()) {
    const std::size_t count = std::max<std::size_t>(stored.members.size(), 1);
    throw InputError(path_, fmt::format("holds a model of {} network(s)", count),
                     "choose a new folder");
  }
}

// A writer stages a file, looks for its token, and then renames. The first round removes the old
// token, and the second whatever was staged while that was still there, so the rename fails.
void RunFolder::take_over(const std::function<void()>& confirm) {
  token_ = std::make_unique<StagedPath>(path_ / "writer");
  if (!std::ofstream(token_->path())) throw_write_error(path_);
  for (int round = 0; round < 2; ++round) {
    const std::vector<fs::path> files(fs::directory_iterator(path_), {});
    confirm();
    for (const fs::path& file : files) {
      if (StagedPath::is_staged(file) && file.filename() != token_->path().filename()) {
        fs::remove(file);
      }
    }
  }
}

void RunFolder::require_token() const {
  if (std::ifstream(token_->path())) return;  // NFS asks its server on open, but not on stat.
  throw InputError(path_, "another process has taken over this run", "leave it to that one");
}

void RunFolder::publish(const fs::path& file,
                        const std::function<void(const fs::path&)>& write) const {
  StagedPath staged(file);
  try {
    write(staged.path());
    require_token();
    staged.publish();
  } catch (const Error&) {
    require_token();  // The better explanation of a staged file that is gone.
    throw;
  }
}

void RunFolder::publish_text(const char* name, std::string_view text) const {
  publish(path_ / name, [&](const fs::path& staged) { write_file(staged, text); });
}

void RunFolder::begin(const RunIdentity& identity) const {
  require_token();
  fs::remove(path_ / summary_file);
  Json json = {{"format", "locusfit-run"},
               {"version", run_format_version},
               {"program", LOCUSFIT_VERSION},
               {"data", fs::weakly_canonical(fs::absolute(identity.data_folder))},
               {"data_id", identity.data_id},
               {"settings", identity.settings}};
  if (!identity.members.empty()) json["members"] = identity.members;
  publish_text(identity_file, json_text(json, 1));
  publish_text("config.ini", config_to_ini(identity.settings));
}

std::optional<Checkpoint> RunFolder::checkpoint() const {
  if (!fs::exists(path_ / checkpoint_file)) return std::nullopt;
  return read_checkpoint(path_ / checkpoint_file);
}

void RunFolder::save_checkpoint(const Progress& progress, const ModelState& state,
                                const SavedModel& best) const {
  publish(path_ / checkpoint_file,
          [&](const fs::path& staged) { write_checkpoint(staged, progress, state, best); });
}

void RunFolder::save_model(const SavedModel& best) const {
  publish(model_path(path_), [&](const fs::path& staged) {
    Hdf5Writer file(staged);
    write_model(file, best);
    file.publish();
  });
}

void RunFolder::save_model(const Ensemble& model) const {
  publish(model_path(path_), [&](const fs::path& staged) {
    Hdf5Writer file(staged);
    write_ensemble(file, model);
    file.publish();
  });
}

void RunFolder::save_metrics(const Progress& progress) const {
  std::string table = "epoch\ttrain_loss";
  for (const std::string& name : figure_names()) table += "\tvalid_" + name;
  table += "\tseconds\n";
  for (int number = 0; const EpochRecord& epoch : progress.epochs) {
    table += fmt::format("{}\t{:.6g}", ++number, epoch.train_loss);
    const Figures figures = figures_of(epoch);
    for (const std::string& name : figure_names())
      table += fmt::format("\t{:.6g}", figures.at(name));
    table += fmt::format("\t{:.2f}\n", epoch.seconds);
  }
  publish_text("metrics.tsv", table);
}

void RunFolder::mark_finished(const Json& summary) const {
  publish_text(summary_file, json_text(summary, 1));
}

Json validation_figures(const EpochRecord& record) {
  const Figures figures = figures_of(record);
  Json json;
  for (const std::string& name : figure_names()) json[name] = figures.at(name);
  return json;
}

Json summarise(const Progress& progress) {
  double seconds = 0;
  for (const EpochRecord& epoch : progress.epochs) seconds += epoch.seconds;
  return {{"epochs", progress.finished_epochs()},
          {"best_epoch", progress.best_epoch},
          {"seconds", seconds},
          {"valid", validation_figures(progress.best())}};
}

Dataset open_run_data(const fs::path& run, const fs::path& named) {
  const RunIdentity trained = RunFolder(run).identity();
  if (named.empty() && !fs::exists(trained.data_folder)) {
    throw InputError(trained.data_folder, "held the run's data, and is gone",
                     "name it with --data");
  }
  Dataset data(named.empty() ? trained.data_folder : named);
  if (data.manifest().id == trained.data_id) return data;
  if (named.empty() && !trained.data_id.empty()) {
    throw InputError(data.folder(), "no longer holds the data that the run was trained on",
                     "name the data to use with --data");
  }
  log_info("the model was trained on other data, so it may have seen some of these windows");
  return data;
}

}  // namespace locusfit
