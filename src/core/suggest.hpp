#pragma once

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace locusfit {

/// The fewest letters to add, drop, change, or swap with a neighbour to turn one into the other.
/// Case does not count, nor does '-' for '_'.
inline std::size_t typing_distance(std::string_view a, std::string_view b) {
  const auto fold = [](unsigned char letter) { return letter == '-' ? '_' : std::tolower(letter); };
  const auto same = [&](std::size_t i, std::size_t j) { return fold(a[i - 1]) == fold(b[j - 1]); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// An Error's fix for an unknown word: "did you mean 'PREFIXchoice'?" with the choice that the word
/// misspells or shortens, or `otherwise` if there is none. Of a dotted name, the last part decides.
inline std::string did_you_mean(std::string_view word, const std::vector<std::string>& choices,
                                const std::string& otherwise, const std::string& prefix = "") {
  const auto last_part = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
  const std::string_view typed = last_part(word);
  std::string fix = otherwise;
  std::pair<std::size_t, std::size_t> least = {std::string::npos, 0};
  for (const std::string& choice : choices) {
    if (word.size() > 2 * choice.size() + 16) continue;
    const std::string_view meant = last_part(choice);
    const std::pair distance = {typing_distance(typed, meant), typing_distance(word, choice)};
    const bool shortened = typed.size() >= 3 && meant.starts_with(typed);
    if (distance < least && (shortened || 3 * distance.first <= typed.size() + 1)) {
      least = distance;
      fix.assign("did you mean '").append(prefix).append(choice).append("'?");
    }
  }
  return fix;
}

}  // namespace locusfit
