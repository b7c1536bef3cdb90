#include "train/run_folder.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace locusfit {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* identity_file = "run.json";
constexpr const char* checkpoint_file = "checkpoint.h5";
constexpr const char* summary_file = "summary.json";

void write_json(const fs::path& path, const Json& json) {
  write_file(path, json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

/// More epochs continue a run, and the other two keys belong to the machine, not to the model.
bool may_change(const std::string& key, const std::string& before, const std::string& now) {
  if (key == "train.epochs") return std::stoll(now) >= std::stoll(before);
  return key == "train.threads" || key == "train.checkpoint_seconds";
}

}  // namespace

RunIdentity RunFolder::identity() const {
  const fs::path file = path_ / identity_file;
  if (!fs::exists(file)) {
    throw InputError(path_, fs::exists(path_) ? "is not a run's folder" : "does not exist",
                     "name a folder that `locusfit train` wrote");
  }
  try {
    const Json json = Json::parse(read_file(file));
    require_known_run_version(json.at("version").get<int>(), file);
    RunIdentity identity{json.at("data").get<std::string>(), json.at("data_id"), config_values({})};
    // Keys that are newer than the run keep their defaults.
    for (const auto& [key, value] : json.at("settings").items()) identity.settings[key] = value;
    return identity;
  } catch (const Json::exception& error) {
    throw InputError(file, fmt::format("is damaged ({})", error.what()), "restore it from a copy");
  }
}

void RunFolder::require_fit(const RunConfig& config, const std::string& data_id) const {
  if (is_vacant(path_)) return;
  if (!fs::exists(path_ / identity_file)) {
    throw InputError(path_, "exists and is not a run's folder", "choose a new or empty folder");
  }
  const RunIdentity stored = identity();
  const std::string fix = "repeat its command to resume it, or choose a new folder";
  if (stored.data_id != data_id) {
    throw InputError(path_, "holds a run on other data, from " + stored.data_folder.string(), fix);
  }
  for (const auto& [key, now] : config_values(config)) {
    const std::string& before = stored.settings.at(key);
    if (now == before || may_change(key, before, now)) continue;
    throw InputError(path_, fmt::format("holds a run with {} = {}, not {}", key, before, now), fix);
  }
}

void RunFolder::begin(const RunConfig& config, const fs::path& data_folder,
                      const std::string& data_id) const {
  fs::remove(path_ / summary_file);
  write_json(path_ / identity_file, {{"format", "locusfit-run"},
                                     {"version", run_format_version},
                                     {"data", fs::weakly_canonical(fs::absolute(data_folder))},
                                     {"data_id", data_id},
                                     {"settings", config_values(config)}});
  write_file(path_ / "config.ini", config_to_ini(config));
  for (const auto& entry : fs::directory_iterator(path_)) {
    if (StagedPath::is_staged(entry)) fs::remove_all(entry);  // Left by a killed process.
  }
}

std::optional<Checkpoint> RunFolder::checkpoint() const {
  if (!fs::exists(path_ / checkpoint_file)) return std::nullopt;
  return read_checkpoint(path_ / checkpoint_file);
}

void RunFolder::save_checkpoint(const Progress& progress, const ModelState& state,
                                const SavedModel& best) const {
  write_checkpoint(path_ / checkpoint_file, progress, state, best);
}

void RunFolder::save_model(const SavedModel& best) const {
  Hdf5Writer file(model_path(path_));
  write_model(file, best);
  file.publish();
}

void RunFolder::save_metrics(const Progress& progress) const {
  std::string table = "epoch\ttrain_loss\tvalid_loss";
  for (const MetricField& field : metric_fields) table += fmt::format("\tvalid_{}", field.name);
  table += "\tvalid_window_auc\tseconds\n";
  for (int number = 0; const EpochRecord& epoch : progress.epochs) {
    table += fmt::format("{}\t{:.6g}\t{:.6g}", ++number, epoch.train_loss, epoch.valid_loss);
    for (const MetricField& field : metric_fields) {
      table += fmt::format("\t{:.6g}", epoch.valid.*field.value);
    }
    table += fmt::format("\t{:.6g}\t{:.2f}\n", epoch.window_auc, epoch.seconds);
  }
  write_file(path_ / "metrics.tsv", table);
}

void RunFolder::mark_finished(const Progress& progress) const {
  write_json(path_ / summary_file, summarise(progress));
}

Json summarise(const Progress& progress) {
  const EpochRecord& best = progress.best();
  Json valid = {{"loss", best.valid_loss}};
  for (const auto& [name, value] : metric_fields) valid[name] = best.valid.*value;
  valid["window_auc"] = best.window_auc;
  double seconds = 0;
  for (const EpochRecord& epoch : progress.epochs) seconds += epoch.seconds;
  return {{"epochs", progress.finished_epochs()},
          {"best_epoch", progress.best_epoch},
          {"seconds", seconds},
          {"valid", valid}};
}

}  // namespace locusfit
