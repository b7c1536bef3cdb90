#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace locusfit {

/// One value as the user wrote it, and where.
struct Setting {
  std::string value;
  std::string file;  // Empty for the command line.
  std::size_t line = 0;

  /// Throws an InputError that names the file and line, or a UsageError.
  [[noreturn]] void reject(const std::string& cause, const std::string& fix) const;
};

/// By "section.key". Nothing here knows which keys exist.
using Settings = std::map<std::string, Setting>;

/// Reads an INI file, or the shipped config of that name if there is no such file.
Settings read_settings(const std::string& name_or_path);

std::vector<std::string> shipped_config_names();

}  // namespace locusfit
