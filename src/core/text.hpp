#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace locusfit {

std::string lower_case(std::string_view text);

/// Without the spaces and tabs around it.
constexpr std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

/// Without the pair of double quotes around it, if it has one.
constexpr std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// A piece of a user's file, for a message: in quotes, cut short, and without control characters.
std::string excerpt(std::string_view text);

/// "a, b, c and 7 more", for a message.
std::string list_some(const std::vector<std::string>& items, std::size_t most = 5);

}  // namespace locusfit
