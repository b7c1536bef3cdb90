#include "train/config_key.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include <fmt/ranges.h>

#include "core/suggest.hpp"
#include "core/text.hpp"

namespace locusfit {
namespace {

[[noreturn]] void reject_key(const std::string& name, const Setting& setting,
                             const std::vector<ConfigKey>& keys) {
  std::vector<std::string> all;
  std::vector<std::string> siblings;
  for (const ConfigKey& key : keys) {
    all.push_back(key.name);
    if (section_of(key.name) == section_of(name)) {
      siblings.push_back(key.name.substr(key.name.find('.') + 1));
    }
  }
  const std::string otherwise =
      siblings.empty()
          ? "put keys under [model], [augment], [train] or [ensemble]; only a sweep reads [sweep]"
          : fmt::format("[{}] has {}", section_of(name), fmt::join(siblings, ", "));
  setting.reject("unknown key " + excerpt(name), did_you_mean(name, all, otherwise));
}

}  // namespace

std::string section_of(const std::string& key) { return key.substr(0, key.find('.')); }

void apply_settings(const Settings& settings, const std::vector<ConfigKey>& keys) {
  for (const auto& [name, setting] : settings) {
    const auto key = std::ranges::find(keys, name, &ConfigKey::name);
    if (key == keys.end()) reject_key(name, setting, keys);
    if (key->set(setting.value)) continue;
    const bool axis = setting.value.find(',') != std::string::npos;
    setting.reject(fmt::format("{} cannot be {}", name, excerpt(setting.value)),
                   "give " + key->expected + (axis ? " (only a sweep takes commas)" : ""));
  }
}

namespace keys {

ConfigKey numbers(const char* name, std::vector<int>& field, int most, const char* help) {
  return {name, help, fmt::format("whole numbers from 1 to {}, separated by spaces", most),
          [&field] { return fmt::format("{}", fmt::join(field, " ")); },
          [&field, most](const std::string& text) {
            field.clear();
            std::istringstream words(text);
            for (std::string word; words >> word;) {
              field.push_back(parse_number(word, 1, most).value_or(0));
            }
            return !field.empty() && std::ranges::count(field, 0) == 0;
          }};
}

ConfigKey words(const char* name, std::vector<std::string>& field, const char* help) {
  const auto get = [&field] {
    std::ostringstream text;
    for (const std::string& word : field) {
      if (&word != field.data()) text << ' ';
      word.find(' ') == std::string::npos ? text << word : text << std::quoted(word, '\'');
    }
    return text.str();
  };
  const auto set = [&field](const std::string& text) {
    field.clear();
    std::istringstream words(text);
    for (std::string word; words >> std::quoted(word, '\'');) field.push_back(word);
    return true;
  };
  return {name, help, "names separated by spaces", get, set};
}

ConfigKey choice(const char* name, std::string& field, const std::vector<std::string>& choices,
                 const char* help) {
  return {name, help, fmt::format("one of {}", fmt::join(choices, ", ")),
          [&field] { return field; },
          [&field, choices](const std::string& text) {
            const auto found = std::ranges::find(choices, lower_case(text), lower_case);
            if (found != choices.end()) field = *found;
            return found != choices.end();
          }};
}

ConfigKey flag(const char* name, bool& field, const char* help) {
  return {name, help, "true or false", [&field] { return fmt::format("{}", field); },
          [&field](const std::string& text) {
            const std::string word = lower_case(text);
            field = word == "true" || word == "yes" || word == "on" || word == "1";
            return field || word == "false" || word == "no" || word == "off" || word == "0";
          }};
}

ConfigKey path(const char* name, std::string& field, const char* help) {
  return {name, help, "a path", [&field] { return field; },
          [&field](const std::string& text) {
            field = text;
            return true;
          }};
}

}  // namespace keys
}  // namespace locusfit
