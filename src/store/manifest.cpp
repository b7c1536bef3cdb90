#include "store/manifest.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/random.hpp"
#include "store/json.hpp"
#include "store/version.hpp"

namespace locusfit {
namespace {

constexpr const char* file_name = "manifest.json";
constexpr const char* format_name = "locusfit-dataset";
constexpr const char* repair = "run `locusfit prepare` again";

bool is_sound(const Schema& schema) {
  const auto is_sound_track = [&](const TrackInfo& track) {
    return std::isfinite(track.scale) && track.mate >= 0 && track.mate < std::ssize(schema.tracks);
  };
  return schema.window > 0 && schema.window <= max_window && schema.flank >= 0 &&
         schema.flank <= max_window && !schema.labels.empty() &&
         schema.labels.size() <= max_labels && (schema.has_sequence || !schema.tracks.empty()) &&
         std::ranges::all_of(schema.tracks, is_sound_track);
}

Json split_to_json(const SplitInfo& split) {
  Json shards = Json::array();
  for (const ShardInfo& shard : split.shards) {
    shards.push_back({{"file", shard.file},
                      {"samples", shard.samples},
                      {"positives", shard.positives},
                      {"bytes", shard.bytes},
                      {"crc32", shard.checksum}});
  }
  return {{"scored_bases", split.scored_bases},
          {"label_positives", split.label_positives},
          {"label_bases", split.label_bases},
          {"shards", shards}};
}

SplitInfo split_from_json(const Json& json) {
  SplitInfo split;
  json.at("scored_bases").get_to(split.scored_bases);
  json.at("label_positives").get_to(split.label_positives);
  json.at("label_bases").get_to(split.label_bases);
  for (const Json& entry : json.at("shards")) {
    ShardInfo& shard = split.shards.emplace_back();
    entry.at("file").get_to(shard.file);
    entry.at("samples").get_to(shard.samples);
    entry.at("positives").get_to(shard.positives);
    entry.at("bytes").get_to(shard.bytes);
    entry.at("crc32").get_to(shard.checksum);
  }
  return split;
}

/// Everything that the id stands for. Notes are left out: they name the input files.
Json content_to_json(const Manifest& manifest) {
  Json splits;
  for (const Split split : all_splits) {
    splits[std::string(split_name(split))] = split_to_json(manifest[split]);
  }
  return {{"schema", schema_to_json(manifest.schema)},
          {"chromosomes", manifest.chromosomes},
          {"chromosome_lengths", manifest.chromosome_lengths},
          {"splits", splits}};
}

std::string content_id(const Json& content) {
  std::string text = json_text(content);
  text.pop_back();  // The newline.
  return fmt::format("{:016x}", RandomKey(0).at(text).bits());
}

Manifest manifest_from_json(const Json& json, const fs::path& path) {
  if (!json.contains("format") || json.at("format") != format_name) {
    throw InputError(path, "does not describe a data set", "name a folder that `prepare` wrote");
  }
  require_known_version(json.at("version"), dataset_format_version, path);
  Manifest manifest;
  json.at("id").get_to(manifest.id);
  manifest.schema = schema_from_json(json.at("schema"), path);
  json.at("chromosomes").get_to(manifest.chromosomes);
  json.at("chromosome_lengths").get_to(manifest.chromosome_lengths);
  json.at("notes").get_to(manifest.notes);
  for (const Split split : all_splits) {
    manifest.splits[static_cast<std::size_t>(split)] =
        split_from_json(json.at("splits").at(std::string(split_name(split))));
  }
  if (manifest.id != content_id(content_to_json(manifest))) {
    throw InputError(path, "was changed after it was written", repair);
  }
  return manifest;
}

}  // namespace

Json schema_to_json(const Schema& schema) {
  Json tracks = Json::array();
  for (const TrackInfo& track : schema.tracks) {
    tracks.push_back({{"name", track.name}, {"scale", track.scale}, {"mate", track.mate}});
  }
  return {{"window", schema.window},
          {"flank", schema.flank},
          {"has_sequence", schema.has_sequence},
          {"per_base", schema.per_base},
          {"labels", schema.labels},
          {"tracks", tracks}};
}

Schema schema_from_json(const Json& json, const fs::path& source) {
  const std::string fix = "restore the file, or make it again";
  Schema schema;
  try {
    json.at("window").get_to(schema.window);
    json.at("flank").get_to(schema.flank);
    json.at("has_sequence").get_to(schema.has_sequence);
    json.at("per_base").get_to(schema.per_base);
    json.at("labels").get_to(schema.labels);
    for (const Json& entry : json.at("tracks")) {
      TrackInfo& track = schema.tracks.emplace_back();
      entry.at("name").get_to(track.name);
      entry.at("scale").get_to(track.scale);
      entry.at("mate").get_to(track.mate);
    }
  } catch (const Json::exception& error) {
    throw InputError(source, fmt::format("has a damaged schema ({})", error.what()), fix);
  }
  if (!is_sound(schema)) throw InputError(source, "has a schema that is out of range", fix);
  return schema;
}

void write_manifest(const fs::path& folder, const Manifest& manifest) {
  const Json content = content_to_json(manifest);
  Json json = {{"format", format_name},
               {"version", dataset_format_version},
               {"id", content_id(content)},
               {"notes", manifest.notes}};
  json.update(content);
  write_file(folder / file_name, json_text(json, 1));
}

Manifest read_manifest(const fs::path& folder) {
  const fs::path path = folder / file_name;
  if (!fs::exists(path)) {
    throw InputError(folder, fs::exists(folder) ? "is not a data set" : "does not exist",
                     "name a folder that `locusfit prepare` wrote");
  }
  Manifest manifest;
  read_json(path, repair, [&](const Json& json) { manifest = manifest_from_json(json, path); });
  return manifest;
}

}  // namespace locusfit
