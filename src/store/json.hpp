#pragma once

#include <functional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "core/files.hpp"

namespace locusfit {

/// Keeps its keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Ends with a newline. Bytes that are not UTF-8, as in some paths, become U+FFFD.
std::string json_text(const Json& json, int indent = -1);

/// Parses a file that this program wrote and hands it to `take`. Bad syntax, and a key that `take`
/// finds missing or mistyped, become an InputError that names the file and advises `fix`.
void read_json(const fs::path& path, const std::string& fix,
               const std::function<void(const Json&)>& take);

}  // namespace locusfit
