#include "interpret/select_tracks.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "comm/watchdog.hpp"
#include "core/error.hpp"
#include "core/tsv.hpp"
#include "genome/text_file.hpp"
#include "infer/evaluate.hpp"
#include "interpret/track_ranking.hpp"
#include "store/version.hpp"
#include "train/ensemble.hpp"

namespace locusfit {
namespace {

constexpr int format_version = 1;
constexpr const char* format_name = "locusfit-tracks";
constexpr const char* start_again =
    "repeat its command to resume it, or choose a new folder with -o";

struct Figure {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// One set of tracks, as its model did on validation and ranked them.
struct Round {
  std::string run;
  std::map<std::string, Figure> figures;
  std::vector<RankedTrack> ranking;
};

Json round_to_json(const Round& round) {
  Json json = {{"run", round.run}};
  for (const auto& [name, figure] : round.figures) {
    json["figures"][name] = {figure.value, figure.low, figure.high};
  }
  for (const auto& [name, importance] : round.ranking)
    json["ranking"].push_back({name, importance});
  return json;
}

Round read_round(const fs::path& path, std::size_t tracks) {
  Round round;
  read_json(path, "remove it", [&](const Json& json) {
    const auto number = [](const Json& x) { return x.is_null() ? std::nan("") : x.get<double>(); };
    json.at("run").get_to(round.run);
    for (const auto& [name, ends] : json.at("figures").items()) {
      round.figures[name] = {number(ends.at(0)), number(ends.at(1)), number(ends.at(2))};
    }
    for (const Json& entry : json.at("ranking"))
      round.ranking.push_back({entry.at(0), entry.at(1)});
  });
  if (round.ranking.size() != tracks) throw InputError(path, "is damaged", "remove it");
  return round;
}

/// From all tracks down.
std::vector<std::size_t> set_sizes(std::size_t tracks, const std::vector<int>& wanted) {
  std::set<std::size_t, std::greater<>> sizes = {tracks};
  for (const std::size_t count : wanted) sizes.insert(std::min(count, tracks));
  while (wanted.empty() && tracks > 1) sizes.insert(tracks = (tracks + 1) / 2);
  return {sizes.begin(), sizes.end()};
}

std::string name_list(std::span<const RankedTrack> tracks) {
  std::string text;
  for (const RankedTrack& track : tracks) text += track.name + '\n';
  return text;
}

/// Refuses a folder that is neither vacant nor holds this selection, and makes it hold this one.
void claim_folder(const fs::path& folder, const Json& identity) {
  const fs::path file = folder / "selection.json";
  if (is_vacant(folder)) return write_file(file, json_text(identity, 1));
  if (!fs::exists(file)) {
    throw InputError(folder, "exists and holds something else", "choose a new or empty folder");
  }
  read_json(file, start_again, [&](const Json& stored) {
    require_known_version(stored.at("version").get<int>(), format_version, file);
    for (const char* key : {"model", "data", "counts", "max-windows"}) {
      if (stored.at(key) == identity[key]) continue;
      throw InputError(folder, fmt::format("holds a selection that differs in its {}", key),
                       start_again);
    }
  });
}

class Selector {
 public:
  Selector(const Dataset& data, const TrackSelection& selection, const World& world)
      : data_(data), selection_(selection), world_(world) {
    const RunIdentity identity = RunFolder(selection.run).identity();
    same_data_ = identity.data_id == data.manifest().id;
    Settings settings;
    for (const auto& [key, value] : identity.settings) {
      if (!is_machine_key(key)) settings[key] = {value};
    }
    config_ = parse_config(settings);
    config_.compute = selection.compute;
  }

  /// Whether the run's model is what its config gives on this data, and not one joined from runs.
  [[nodiscard]] bool could_train(const Ensemble& model) const {
    return same_data_ && (model.members.size() == 1 || config_.is_ensemble());
  }

  /// Trains on the tracks, unless `trained` is their model.
  Round play(std::span<const RankedTrack> tracks, const Ensemble* trained) {
    const std::string name = fmt::format("tracks-{}", tracks.size());
    const fs::path record = selection_.output / (name + ".json");
    std::string done;
    world_.on_root([&] { done = fs::exists(record) ? "yes" : ""; });
    if (!world_.broadcast(done).empty()) return read_round(record, tracks.size());

    const Ensemble model = trained != nullptr ? *trained : train(tracks, selection_.output / name);
    Round round{trained != nullptr ? fs::absolute(selection_.run).string() : name, validate(model)};
    if (windows_.shard.size() == 0) {
      const auto most = static_cast<std::size_t>(selection_.max_windows);
      world_.together([&] { windows_ = draw_windows(data_, {{Split::Train}, {}, most, most}); });
    }
    round.ranking = rank_tracks(model, windows_, resolve(config_.compute, world_), world_);
    world_.on_root([&] { write_file(record, json_text(round_to_json(round))); });
    return round;
  }

 private:
  Ensemble train(std::span<const RankedTrack> tracks, const fs::path& run) {
    config_.tracks = fs::absolute(run).string() + ".txt";
    world_.on_root([&] { write_file(config_.tracks, name_list(tracks)); });
    const auto windows = TrainingData::open(data_, config_.shard_bytes());
    const Watchdog watchdog(world_.name(), config_.stall_seconds);
    log_info("training on {} tracks in {}", tracks.size(), run.string());
    if (config_.is_ensemble()) {
      train_ensemble(config_, windows, run, world_);
    } else {
      Trainer(config_, windows, run, world_).run();
    }
    return load_ensemble(run);
  }

  [[nodiscard]] std::map<std::string, Figure> validate(const Ensemble& model) const {
    const Evaluation evaluation =
        evaluate_model(model, data_, Split::Valid, config_.compute, world_);
    std::map<std::string, Figure> figures;
    const auto add = [&](const std::string& prefix, const Assessment& found) {
      for (const auto& [name, field] : std::span(metric_fields).first(2)) {
        figures[prefix + std::string(name)] = {found.metrics.*field, found.low.*field,
                                               found.high.*field};
      }
    };
    add("", evaluation.windows);
    if (evaluation.bases) add("base_", *evaluation.bases);
    return figures;
  }

  const Dataset& data_;
  const TrackSelection& selection_;
  const World& world_;
  RunConfig config_;
  bool same_data_;
  Windows windows_;  // Drawn when first needed.
};

/// Tracks that lasted longer come first. Each has its importance in the model of all tracks.
Json overall_ranking(const std::vector<Round>& rounds, std::string& table) {
  std::map<std::string, double> left;
  for (const auto& [name, importance] : rounds.front().ranking) left[name] = importance;
  Json ranking = Json::array();
  table = "track\trank\timportance\tfewest_tracks\n";
  for (auto round = rounds.rbegin(); round != rounds.rend(); ++round) {
    for (const RankedTrack& track : round->ranking) {
      const auto entry = left.extract(track.name);
      if (entry.empty()) continue;
      ranking.push_back({{"track", track.name}, {"importance", entry.mapped()}});
      table +=
          tsv_line({track.name, std::to_string(ranking.size()),
                    fmt::format("{:.6g}", entry.mapped()), std::to_string(round->ranking.size())});
    }
  }
  return ranking;
}

std::string curve_table(const std::vector<Round>& rounds) {
  std::string table = "tracks";
  for (const auto& [name, figure] : rounds.front().figures) {
    table += fmt::format("\t{0}\t{0}_low\t{0}_high", name);
  }
  for (const Round& round : rounds) {
    table += fmt::format("\n{}", round.ranking.size());
    for (const auto& [name, figure] : round.figures) {
      table += fmt::format("\t{:.6g}\t{:.6g}\t{:.6g}", figure.value, figure.low, figure.high);
    }
  }
  return table + '\n';
}

Json conclude(const std::vector<Round>& rounds, const TrackSelection& selection,
              const World& world) {
  const double least = rounds.front().figures.at(selection.metric).value - selection.tolerance;
  const Round* chosen = &rounds.front();
  Json curve;
  for (const Round& round : rounds) {
    const auto [value, low, high] = round.figures.at(selection.metric);
    if (value >= least) chosen = &round;
    curve.push_back({{"tracks", round.ranking.size()},
                     {"value", value},
                     {"low", low},
                     {"high", high},
                     {"run", round.run}});
  }
  std::string ranking_table;
  Json summary = {{"format", format_name},
                  {"version", format_version},
                  {"metric", selection.metric},
                  {"tolerance", selection.tolerance},
                  {"curve", curve},
                  {"selected", Json::array()},
                  {"selected_run", chosen->run},
                  {"ranking", overall_ranking(rounds, ranking_table)}};
  for (const RankedTrack& track : chosen->ranking) summary["selected"].push_back(track.name);
  world.on_root([&] {
    write_file(selection.output / "ranking.tsv", ranking_table);
    write_file(selection.output / "curve.tsv", curve_table(rounds));
    write_file(selection.output / "selected.txt", name_list(chosen->ranking));
    write_file(selection.output / "summary.json", json_text(summary, 1));
  });
  return summary;
}

}  // namespace

std::vector<std::string> selection_metrics() {
  return {"average_precision", "auc", "base_average_precision", "base_auc"};
}

Json select_fewest_tracks(const Dataset& data, const TrackSelection& selection,
                          const World& world) {
  const Ensemble model = load_ensemble(selection.run);
  if (model.schema.tracks.empty()) {
    throw InputError(selection.run, "holds a model that reads no tracks",
                     "train one on data that was prepared with --tracks");
  }
  if (model.per_window() && selection.metric.starts_with("base_")) {
    throw UsageError("the model scores windows, not bases",
                     "use --metric average_precision or auc");
  }
  require_labels(model.schema, data);
  std::vector<RankedTrack> tracks;
  tracks.reserve(model.schema.tracks.size());
  for (const TrackInfo& track : model.schema.tracks) tracks.push_back({track.name});
  const std::vector<std::size_t> sizes = set_sizes(tracks.size(), selection.counts);
  Selector selector(data, selection, world);
  world.on_root([&] {
    claim_folder(
        selection.output,
        {{"format", format_name},
         {"version", format_version},
         {"model",
          fmt::format("{:016x}", RandomKey(0).at(read_file(model_path(selection.run))).bits())},
         {"data", data.manifest().id},
         {"counts", sizes},
         {"max-windows", selection.max_windows}});
  });

  std::vector<Round> rounds;
  for (const std::size_t size : sizes) {
    const Ensemble* const trained =
        rounds.empty() && selector.could_train(model) ? &model : nullptr;
    const Round& round = rounds.emplace_back(selector.play(std::span(tracks).first(size), trained));
    tracks = round.ranking;
    log_info("{} tracks: validation {} {:.4f}", size, selection.metric,
             round.figures.at(selection.metric).value);
  }
  return conclude(rounds, selection, world);
}

std::string selection_to_text(const Json& summary) {
  const auto selected = summary["selected"].get<std::vector<std::string>>();
  std::string text =
      fmt::format("tracks  validation {} (95% interval)\n", summary["metric"].get<std::string>());
  for (const Json& point : summary["curve"]) {
    const auto tracks = point["tracks"].get<std::size_t>();
    text += fmt::format("{:>6}  {:.4f} ({:.4f} to {:.4f}){}\n", tracks,
                        point["value"].get<double>(), point["low"].get<double>(),
                        point["high"].get<double>(), tracks == selected.size() ? "  selected" : "");
  }
  return text + fmt::format("\nthe fewest within {} of all tracks: {}\n",
                            summary["tolerance"].get<double>(), list_some(selected, 20));
}

}  // namespace locusfit
