#pragma once

#include <string>
#include <vector>

namespace locusfit {

struct OptionHelp {
  std::string name;   // "--output"
  std::string brief;  // "-o", or empty.
  std::string value;  // "DIR" or "N (=5)"; empty for a switch.
  std::string text;
};

/// What a command's --help page says.
struct CommandHelp {
  std::string usage;
  std::string summary;
  std::string example;
  std::vector<OptionHelp> options;
};

struct KeyHelp {
  std::string name;      // "train.epochs"
  std::string standard;  // Its value where no config sets it.
  std::string values;    // "a whole number from 1 to 100"
  std::string text;
};

}  // namespace locusfit
