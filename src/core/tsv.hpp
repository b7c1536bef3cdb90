#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace locusfit {

/// One line of a table of at least one cell. Tabs and line ends within a cell become spaces.
inline std::string tsv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (std::string text : cells) {
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
    (line += text) += '\t';
  }
  line.back() = '\n';
  return line;
}

}  // namespace locusfit
