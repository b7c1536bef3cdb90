#include "sweep/sweep_folder.hpp"

#include "core/error.hpp"
#include "store/version.hpp"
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
  read_json(file, "restore it from a copy", [&](const Json& json) {
    require_known_version(json.at("version"), sweep_format_version, file);
    data_id_ = json.at("data_id");
    data_folder_ = json.at("data");
  });
}

SweepFolder SweepFolder::create(const fs::path& path, const Dataset& data) {
  if (is_vacant(path)) {
    const Json identity = {{"format", "locusfit-sweep"},
                           {"version", sweep_format_version},
                           {"data", fs::weakly_canonical(fs::absolute(data.folder()))},
                           {"data_id", data.manifest().id}};
    create_file(path / identity_file, json_text(identity, 1), /*durable=*/true);
  }
  SweepFolder folder(path);
  if (folder.data_id_ != data.manifest().id) {
    throw InputError(path, "holds a sweep on other data, from " + folder.data_folder_,
                     "name that data to join it, or choose a new folder");
  }
  return folder;
}

}  // namespace locusfit
