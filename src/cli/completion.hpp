#pragma once

#include <string>
#include <vector>

namespace locusfit {

/// The whole words that the last word of `line`, a command line up to the cursor, may become. None
/// where a path belongs. The scripts in completion/ ask for them with `locusfit --complete LINE`.
std::vector<std::string> completions(const std::string& line);

}  // namespace locusfit
