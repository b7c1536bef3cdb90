#pragma once

#include <nlohmann/json_fwd.hpp>

#include "store/dataset.hpp"

namespace locusfit {

/// The version of the data set format that this program writes, and the newest that it reads.
inline constexpr int dataset_format_version = 1;

nlohmann::ordered_json schema_to_json(const Schema& schema);

/// Throws an InputError that names `source` if a field is missing or out of range.
Schema schema_from_json(const nlohmann::ordered_json& json, const fs::path& source);

/// Writes `folder`/manifest.json, which makes a data set of the shards beside it. The id is
/// computed here: `manifest.id` is ignored.
void write_manifest(const fs::path& folder, const Manifest& manifest);

Manifest read_manifest(const fs::path& folder);

}  // namespace locusfit
