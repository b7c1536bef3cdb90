#pragma once

#include <string>
#include <string_view>

namespace locusfit {

/// Text that stays text in HTML, SVG and their attributes. Control bytes, which XML cannot hold,
/// become spaces.
inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      escaped += "&#" + std::to_string(static_cast<int>(letter)) + ';';
    } else {
      const bool control = static_cast<unsigned char>(letter) < ' ' && letter != '\n';
      escaped += control ? ' ' : letter;
    }
  }
  return escaped;
}

}  // namespace locusfit
