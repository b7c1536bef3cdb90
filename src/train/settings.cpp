#include "train/settings.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/ranges.h>
#include <boost/property_tree/ini_parser.hpp>

#include "core/error.hpp"
#include "core/suggest.hpp"
#include "genome/text_file.hpp"

namespace locusfit {
namespace {

const std::map<std::string, std::string> shipped_configs = {
#include "shipped_configs.inc"
};

std::string read_text(const std::string& name) {
  if (fs::exists(name) && !fs::is_directory(name)) {
    std::string text;
    LineReader lines(name);
    for (std::string_view line; lines.next(line);) {
      if (text.size() > LineReader::longest_line) lines.fail("is too long", "name an INI file");
      (text += line) += '\n';
    }
    return text;
  }
  if (shipped_configs.contains(name)) return shipped_configs.at(name);
  throw InputError(name, "is neither a file nor a shipped config",
                   did_you_mean(name, shipped_config_names(),
                                fmt::format("name an INI file or one of {}",
                                            fmt::join(shipped_config_names(), ", "))));
}

/// The parser keeps no places, so this finds where the first key of this name is set.
std::size_t line_of(const std::string& text, const std::string& key) {
  std::istringstream lines(text);
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (trimmed(line.substr(0, line.find('='))) == key) break;
  }
  return number;
}

std::string plain_value(std::string_view value) {
  for (const char* comment : {" #", " ;", "\t#", "\t;"}) {
    value = value.substr(0, value.find(comment));
  }
  return std::string(unquoted(trimmed(value)));
}

}  // namespace

void Setting::reject(const std::string& cause, const std::string& fix) const {
  if (file.empty()) throw UsageError(cause, fix);
  throw InputError(file, line, cause, fix);
}

Settings read_settings(const std::string& name_or_path) {
  const std::string text = read_text(name_or_path);
  boost::property_tree::ptree sections;
  try {
    std::istringstream stream(text);
    boost::property_tree::read_ini(stream, sections);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw InputError(name_or_path, error.line(), error.message(),
                     "write each [section] once, and under it each `key = value` once");
  }
  Settings settings;
  const auto add = [&](const std::string& prefix, const auto& entry) {
    settings[lower_case(prefix + entry.first)] = {plain_value(entry.second.data()), name_or_path,
                                                  line_of(text, entry.first)};
  };
  for (const auto& section : sections) {
    if (section.second.empty()) add("", section);  // A key above the first section.
    for (const auto& entry : section.second) add(section.first + '.', entry);
  }
  if (settings.empty()) throw InputError(name_or_path, "sets nothing", "check the file");
  return settings;
}

std::vector<std::string> shipped_config_names() {
  std::vector<std::string> names;
  names.reserve(shipped_configs.size());
  for (const auto& [name, text] : shipped_configs) names.push_back(name);
  return names;
}

}  // namespace locusfit
