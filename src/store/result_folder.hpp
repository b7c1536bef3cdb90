#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/files.hpp"
#include "store/json.hpp"

namespace locusfit {

/// A command's output folder, with a summary.json that lists its files. New results replace those
/// of the same command, and nothing else in the folder.
class ResultFolder {
 public:
  /// Refuses a folder that is neither vacant nor of this `format`, and one whose results are among
  /// the `inputs`.
  ResultFolder(fs::path folder, std::string format, const std::vector<fs::path>& inputs);

  /// Where to create the file that will have this relative name. Safe from one thread only.
  fs::path stage(const std::string& name);
  void write(const std::string& name, std::string_view text);

  /// Moves the files into place. Returns `details` as summary.json has them.
  Json publish(const Json& details);

 private:
  fs::path folder_;
  std::string format_;
  std::vector<std::string> earlier_;
  std::vector<std::string> files_;
  StagedPath staged_;
};

/// A user's name as part of a file's name.
std::string file_name_part(std::string_view name);

}  // namespace locusfit
