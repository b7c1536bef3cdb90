#pragma once

#include <charconv>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "train/settings.hpp"

namespace locusfit {

/// One field of a config, as text.
struct ConfigKey {
  std::string name;  // "section.key"
  std::string help;
  std::string expected;  // "a whole number from 1 to 100"
  std::function<std::string()> get;
  std::function<bool(const std::string&)> set;  // False if the text is not what is expected.
};

/// "train" for "train.epochs".
std::string section_of(const std::string& key);

/// Sets the keys' fields. Refuses unknown keys and values out of range.
void apply_settings(const Settings& settings, const std::vector<ConfigKey>& keys);

/// A key of each kind, bound to `field`.
namespace keys {

/// Whole numbers too may be written as 1e3 or 50.0.
template <typename T>
std::optional<T> parse_number(std::string_view text, T least, T most) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool sound = error == std::errc() && end == text.data() + text.size() &&
                     value >= static_cast<double>(least) && value <= static_cast<double>(most) &&
                     (std::is_floating_point_v<T> || value == std::floor(value));
  return sound ? std::optional(static_cast<T>(value)) : std::nullopt;
}

template <typename T>
ConfigKey number(const char* name, T& field, std::type_identity_t<T> least,
                 std::type_identity_t<T> most, const char* help) {
  return {
      name, help,
      fmt::format("a {}number from {} to {}", std::is_integral_v<T> ? "whole " : "", least, most),
      [&field] { return fmt::format("{}", field); },
      [&field, least, most](const std::string& text) {
        const auto value = parse_number(text, least, most);
        field = value.value_or(field);
        return value.has_value();
      }};
}

/// Spaces separate the entries, since commas make an axis of a sweep.
ConfigKey numbers(const char* name, std::vector<int>& field, int most, const char* help);
/// The same for texts. One that holds a space is written in single quotes.
ConfigKey words(const char* name, std::vector<std::string>& field, const char* help);
ConfigKey choice(const char* name, std::string& field, const std::vector<std::string>& choices,
                 const char* help);
ConfigKey flag(const char* name, bool& field, const char* help);
ConfigKey path(const char* name, std::string& field, const char* help);

}  // namespace keys
}  // namespace locusfit
