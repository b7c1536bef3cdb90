#include "store/model_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "model/plan.hpp"
#include "store/manifest.hpp"

namespace locusfit {

// NOLINTBEGIN: these macros belong to the JSON library.
NLOHMANN_JSON_SERIALIZE_ENUM(LayerKind, {{LayerKind::Conv, "conv"},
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

bool is_consistent(const SavedModel& model) {
  const Schema& schema = model.schema;
  const InputShape input{schema.window, schema.has_sequence,
                         static_cast<int>(schema.tracks.size())};
  const std::size_t labels = schema.labels.size();
  return model.spec.input == input && std::cmp_equal(model.spec.labels, labels) &&
         model.thresholds.window.size() == labels && model.thresholds.base.size() == labels &&
         (model.tile_head.empty() ||
          model.tile_head.size() == labels * (schema.tracks.size() + 1)) &&
         model.weights.size() == Plan(model.spec).parameter_count();
}

}  // namespace

void require_known_run_version(std::int64_t version, const fs::path& source) {
  if (version <= run_format_version) return;
  throw InputError(source,
                   fmt::format("has format version {}, and this program reads up to {}", version,
                               run_format_version),
                   "upgrade locusfit");
}

void write_model(Hdf5Writer& file, const SavedModel& model) {
  const nlohmann::ordered_json description = {{"network", nlohmann::json(model.spec)},
                                              {"schema", schema_to_json(model.schema)},
                                              {"both_strands", model.both_strands}};
  const std::string text = description.dump();
  file.set_attribute("version", run_format_version);
  file.write("description", std::vector<std::uint8_t>(text.begin(), text.end()));
  file.write("weights", model.weights);
  file.write("tile_head", model.tile_head);
  file.write("window_thresholds", model.thresholds.window);
  file.write("base_thresholds", model.thresholds.base);
}

SavedModel read_model(const fs::path& path) {
  const Hdf5Reader file(path, repair);
  require_known_run_version(file.integer_attribute("version"), path);
  SavedModel model{
      .thresholds = {file.read<float>("window_thresholds"), file.read<float>("base_thresholds")},
      .weights = file.read<float>("weights"),
      .tile_head = file.read<float>("tile_head")};
  try {
    const auto description = nlohmann::json::parse(file.read<std::uint8_t>("description"));
    description.at("network").get_to(model.spec);
    description.at("both_strands").get_to(model.both_strands);
    model.schema = schema_from_json(description.at("schema"), path);
  } catch (const nlohmann::json::exception& error) {
    throw InputError(path, fmt::format("is damaged ({})", error.what()), repair);
  }
  if (!is_consistent(model)) throw InputError(path, "holds parts that do not fit", repair);
  return model;
}

fs::path model_path(const fs::path& run) { return run / "model.h5"; }

SavedModel load_model(const fs::path& run) {
  if (!fs::is_directory(run) || !fs::exists(model_path(run))) {
    throw InputError(run, fs::exists(run) ? "holds no trained model" : "does not exist",
                     "name a folder in which `locusfit train` has finished an epoch");
  }
  return read_model(model_path(run));
}

}  // namespace locusfit
