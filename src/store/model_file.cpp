#include "store/model_file.hpp"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "model/plan.hpp"
#include "store/json.hpp"
#include "store/manifest.hpp"
#include "store/version.hpp"

namespace locusfit {

// NOLINTBEGIN: these macros belong to the JSON library.
NLOHMANN_JSON_SERIALIZE_ENUM(LayerKind, {{LayerKind::Conv, "conv"},
                                         {LayerKind::Embedding, "embedding"},
                                         {LayerKind::Mean, "mean"},
                                         {LayerKind::Dense, "dense"},
                                         {LayerKind::BiLstm, "bilstm"},
                                         {LayerKind::BiLstmEnds, "bilstm_ends"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Link, {{Link::Sigmoid, "sigmoid"},
                                    {Link::Softmax, "softmax"},
                                    {Link::SigmoidPair, "sigmoid_pair"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Resolution, {{Resolution::Window, "window"},
                                          {Resolution::Step, "step"},
                                          {Resolution::Nucleotide, "nucleotide"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Activation, pool, pool_stride, relu, dropout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, kind, width, length, stride, padding, activation,
                                   track_channels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputShape, length, has_sequence, tracks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelSpec, input, layers, labels, link, resolution, target_width,
                                   track_power)
// NOLINTEND

namespace {

constexpr const char* repair = "restore it from a copy, or train the model again";

bool fits(const Thresholds& thresholds, const Schema& schema) {
  return thresholds.window.size() == schema.labels.size() &&
         thresholds.base.size() == schema.labels.size();
}

bool is_consistent(const SavedModel& model) {
  const Schema& schema = model.schema;
  const InputShape input{schema.window, schema.has_sequence,
                         static_cast<int>(schema.tracks.size())};
  const std::size_t labels = schema.labels.size();
  return model.spec.input == input && std::cmp_equal(model.spec.labels, labels) &&
         fits(model.thresholds, schema) &&
         (model.tile_head.empty() ||
          model.tile_head.size() == labels * (schema.tracks.size() + 1)) &&
         model.weights.size() == Plan(model.spec).parameter_count();
}

void write_thresholds(Hdf5Writer& file, const std::string& prefix, const Thresholds& thresholds) {
  file.write(prefix + "window_thresholds", thresholds.window);
  file.write(prefix + "base_thresholds", thresholds.base);
}

Thresholds read_thresholds(const Hdf5Reader& file, const std::string& prefix) {
  return {file.read<float>(prefix + "window_thresholds"),
          file.read<float>(prefix + "base_thresholds")};
}

void write_network(Hdf5Writer& file, const std::string& prefix, const SavedModel& model) {
  const Json description = {{"network", nlohmann::json(model.spec)},
                            {"schema", schema_to_json(model.schema)},
                            {"both_strands", model.both_strands}};
  const std::string text = json_text(description);
  file.write(prefix + "description", std::vector<std::uint8_t>(text.begin(), text.end()));
  file.write(prefix + "weights", model.weights);
  file.write(prefix + "tile_head", model.tile_head);
  write_thresholds(file, prefix, model.thresholds);
}

SavedModel read_network(const Hdf5Reader& file, const std::string& prefix, const fs::path& path) {
  require_known_version(file.integer_attribute("version"), run_format_version, path);
  SavedModel model{.thresholds = read_thresholds(file, prefix),
                   .weights = file.read<float>(prefix + "weights"),
                   .tile_head = file.read<float>(prefix + "tile_head")};
  try {
    const auto description = nlohmann::json::parse(file.read<std::uint8_t>(prefix + "description"));
    description.at("network").get_to(model.spec);
    description.at("both_strands").get_to(model.both_strands);
    model.schema = schema_from_json(description.at("schema"), path);
  } catch (const nlohmann::json::exception& error) {
    throw InputError(path, fmt::format("is damaged ({})", error.what()), repair);
  }
  if (!is_consistent(model)) throw InputError(path, "holds parts that do not fit", repair);
  return model;
}

std::string member_prefix(std::size_t index) { return fmt::format("member{}_", index + 1); }

/// What keeps a model out of the first one's ensemble; null if nothing does.
const char* misfit(const SavedModel& model, const SavedModel& first) {
  const auto per_window = [](const SavedModel& m) {
    return m.spec.resolution == Resolution::Window;
  };
  if (model.schema.window != first.schema.window) return "the length of their windows";
  if (model.schema.labels != first.schema.labels) return "their labels";
  if (per_window(model) != per_window(first)) return "whether they score windows or bases";
  return nullptr;
}

/// Sorted by name, as a data set's are.
std::vector<TrackInfo> all_tracks(const std::vector<SavedModel>& members) {
  std::set<std::string> names;
  for (const SavedModel& member : members) {
    for (const TrackInfo& track : member.schema.tracks) names.insert(track.name);
  }
  if (names.size() == members[0].schema.tracks.size()) return members[0].schema.tracks;
  std::vector<TrackInfo> tracks;
  tracks.reserve(names.size());
  for (const std::string& name : names) {
    tracks.push_back({name, 1, static_cast<int>(tracks.size())});
  }
  return tracks;
}

}  // namespace

Ensemble::Ensemble(std::vector<SavedModel> networks)
    : members(std::move(networks)), schema(members.at(0).schema) {
  if (members.size() > max_members) {
    throw Error(fmt::format("the ensemble would have {} networks", members.size()),
                fmt::format("join at most {}", max_members));
  }
  schema.tracks = all_tracks(members);
  thresholds.window = thresholds.base = std::vector<float>(schema.labels.size());
  const auto count = static_cast<float>(members.size());
  for (std::size_t index = 0; index < members.size(); ++index) {
    const SavedModel& member = members[index];
    if (const char* difference = misfit(member, members[0])) {
      throw Error(fmt::format("models 1 and {} differ in {}", index + 1, difference),
                  "join only models that agree in that");
    }
    schema.has_sequence |= member.schema.has_sequence;
    for (std::size_t label = 0; label < schema.labels.size(); ++label) {
      thresholds.window[label] += member.thresholds.window[label] / count;
      thresholds.base[label] += member.thresholds.base[label] / count;
    }
  }
}

void write_model(Hdf5Writer& file, const SavedModel& model) {
  file.set_attribute("version", run_format_version);
  write_network(file, "", model);
}

void write_ensemble(Hdf5Writer& file, const Ensemble& ensemble) {
  file.set_attribute("version", run_format_version);
  file.set_attribute("members", std::ssize(ensemble.members));
  for (std::size_t index = 0; index < ensemble.members.size(); ++index) {
    write_network(file, member_prefix(index), ensemble.members[index]);
  }
  write_thresholds(file, "", ensemble.thresholds);
}

SavedModel read_model(const fs::path& path) {
  return read_network(Hdf5Reader(path, repair), "", path);
}

fs::path model_path(const fs::path& run) { return run / "model.h5"; }

Ensemble load_ensemble(const fs::path& run) {
  const fs::path path = model_path(run);
  if (!fs::is_directory(run) || !fs::exists(path)) {
    throw InputError(run, fs::exists(run) ? "holds no trained model" : "does not exist",
                     fs::exists(run / "members")
                         ? "repeat its `locusfit train` command to finish the ensemble"
                         : "name a folder in which `locusfit train` has finished an epoch");
  }
  const Hdf5Reader file(path, repair);
  if (!file.contains(member_prefix(0) + "weights")) return Ensemble({read_network(file, "", path)});
  std::vector<SavedModel> members;
  do {
    members.push_back(read_network(file, member_prefix(members.size()), path));
  } while (std::ssize(members) < file.integer_attribute("members"));
  Ensemble ensemble(std::move(members));
  ensemble.thresholds = read_thresholds(file, "");
  if (!fits(ensemble.thresholds, ensemble.schema)) {
    throw InputError(path, "holds parts that do not fit", repair);
  }
  return ensemble;
}

SavedModel load_model(const fs::path& run) {
  Ensemble ensemble = load_ensemble(run);
  if (ensemble.members.size() > 1) {
    throw InputError(run, fmt::format("is an ensemble of {} networks", ensemble.members.size()),
                     "name the run of one of them, such as its folder members/1");
  }
  return std::move(ensemble.members[0]);
}

}  // namespace locusfit
