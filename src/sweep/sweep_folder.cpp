#include "sweep/sweep_folder.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "sweep/journal.hpp"

namespace locusfit {
namespace {

constexpr const char* identity_file = "sweep.json";

}  // namespace

SweepFolder::SweepFolder(fs::path path) : path_(std::move(path)) {
  const fs::path file = path_ / identity_file;
  if (!fs::exists(file)) {
    throw InputError(path_, fs::exists(path_) ? "is not a sweep's folder" : "does not exist",
                     "name a folder that `locusfit sweep` wrote, or give a new sweep an empty one");
  }
  try {
    const Json json = Json::parse(read_file(file));
    if (const int version = json.at("version"); version > sweep_format_version) {
      throw InputError(file,
                       fmt::format("has format version {}, and this program reads up to {}",
                                   version, sweep_format_version),
                       "upgrade locusfit");
    }
    data_id_ = json.at("data_id");
    data_folder_ = json.at("data");
  } catch (const Json::exception& error) {
    throw InputError(file, fmt::format("is damaged ({})", error.what()), "restore it from a copy");
  }
}

SweepFolder SweepFolder::create(const fs::path& path, const Dataset& data) {
  if (is_vacant(path)) {
    const Json identity = {{"format", "locusfit-sweep"},
                           {"version", sweep_format_version},
                           {"data", fs::weakly_canonical(fs::absolute(data.folder()))},
                           {"data_id", data.manifest().id}};
    create_file(path / identity_file, to_text(identity, 1), /*durable=*/true);
  }
  SweepFolder folder(path);
  if (folder.data_id_ != data.manifest().id) {
    throw InputError(path, "holds a sweep on other data, from " + folder.data_folder_,
                     "name that data to join it, or choose a new folder");
  }
  return folder;
}

}  // namespace locusfit
