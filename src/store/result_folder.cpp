#include "store/result_folder.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <set>

#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr const char* summary_file = "summary.json";
constexpr const char* choose = "choose a new or empty folder with -o";

std::vector<std::string> earlier_files(const fs::path& folder, const std::string& format) {
  std::vector<std::string> files;
  bool ours = is_vacant(folder);
  if (!ours && fs::exists(folder / summary_file)) {
    read_json(folder / summary_file, choose, [&](const Json& summary) {
      ours = summary.value("format", "") == format;
      if (ours) summary.at("files").get_to(files);
    });
  }
  if (!ours) throw InputError(folder, "exists and holds something else", choose);
  std::erase_if(files, [](const fs::path& name) {
    return name.is_absolute() || std::ranges::count(name, fs::path("..")) > 0;
  });
  return files;
}

}  // namespace

// An existing folder may be a mount point, or lie in a folder that is read-only.
ResultFolder::ResultFolder(fs::path folder, std::string format, const std::vector<fs::path>& inputs)
    : folder_(std::move(folder)),
      format_(std::move(format)),
      earlier_(earlier_files(folder_, format_)),
      staged_(fs::exists(folder_) ? folder_ / "results" : folder_) {
  for (const fs::path& input : inputs) {
    for (const std::string& name : earlier_) {
      if (std::error_code missing; fs::equivalent(input, folder_ / name, missing)) {
        throw InputError(input, "is an input, and would be replaced", choose);
      }
    }
  }
}

fs::path ResultFolder::stage(const std::string& name) {
  if (fs::exists(folder_ / name) && std::ranges::count(earlier_, name) == 0) {
    throw InputError(folder_ / name, "is not from an earlier run, and would be replaced", choose);
  }
  files_.push_back(name);
  fs::path path = staged_.path() / name;
  fs::create_directories(path.parent_path());
  return path;
}

void ResultFolder::write(const std::string& name, std::string_view text) {
  std::ofstream file(stage(name), std::ios::binary);
  file << text;
  file.close();
  if (!file) throw_write_error(folder_ / name);
}

Json ResultFolder::publish(const Json& details) {
  Json summary = {{"format", format_}, {"version", 1}};
  summary.update(details);
  // The list comes first and has the earlier files too, so a kill leaves none unaccounted for.
  std::set<std::string> all(files_.begin(), files_.end());
  all.insert(earlier_.begin(), earlier_.end());
  write_file(folder_ / summary_file, json_text({{"format", format_}, {"files", all}}));
  for (const std::string& name : earlier_) fs::remove(folder_ / name);
  for (const std::string& name : files_) {
    fs::create_directories((folder_ / name).parent_path());
    fs::rename(staged_.path() / name, folder_ / name);
  }
  summary["files"] = files_;
  write_file(folder_ / summary_file, json_text(summary, 1));
  summary.erase("files");
  return summary;
}

std::string file_name_part(std::string_view name) {
  std::string part(name.substr(0, 80));
  const auto awkward = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '-' && letter != '.';
  };
  std::ranges::replace_if(part, awkward, '_');
  return part;
}

}  // namespace locusfit
