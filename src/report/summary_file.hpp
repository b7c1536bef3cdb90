#pragma once

#include <limits>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "store/json.hpp"
#include "store/version.hpp"

namespace locusfit {

/// Hands `take` the summary.json that `locusfit COMMAND` wrote into the folder.
inline void read_summary(const fs::path& folder, const std::string& format, int newest_version,
                         const std::string& command, const std::function<void(const Json&)>& take) {
  const fs::path file = folder / "summary.json";
  const std::string fix = "name a folder that `locusfit " + command + "` wrote";
  read_json(file, fix, [&](const Json& summary) {
    if (summary.value("format", "") != format) throw InputError(folder, "holds other results", fix);
    require_known_version(summary.at("version"), newest_version, file);
    take(summary);
  });
}

/// JSON has null for what is not finite.
inline double number_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

inline std::string text_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  return value.is_null() ? "" : value.get<std::string>();
}

}  // namespace locusfit
