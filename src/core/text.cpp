#include "core/text.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>

namespace locusfit {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = std::tolower(static_cast<unsigned char>(letter));
  return lower;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  // Not within a UTF-8 character.
  while (length > 56 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

std::string list_some(const std::vector<std::string>& items, std::size_t most) {
  const auto shown = std::min(items.size(), most);
  std::string list = fmt::format("{}", fmt::join(items.begin(), items.begin() + shown, ", "));
  if (shown < items.size()) list += fmt::format(" and {} more", items.size() - shown);
  return list;
}

}  // namespace locusfit
