#include "store/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace locusfit {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

void read_json(const fs::path& path, const std::string& fix,
               const std::function<void(const Json&)>& take) {
  try {
    take(Json::parse(read_file(path)));
  } catch (const Json::exception& error) {
    throw InputError(path, fmt::format("is damaged ({})", error.what()), fix);
  }
}

}  // namespace locusfit
