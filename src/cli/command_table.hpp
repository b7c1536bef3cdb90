#pragma once

#include <string_view>

#include "cli/command_help.hpp"
#include "cli/commands.hpp"

namespace locusfit {

struct Command {
  std::string_view name;
  std::string_view summary;
  void (*run)(const Arguments&);

  [[nodiscard]] CommandHelp help() const;
};

/// In the order of the overview. Help, completion and the reference page all read this list.
const std::vector<Command>& all_commands();

/// Null if there is none of that name.
const Command* find_command(std::string_view name);

/// What may follow "locusfit": the commands' names and the program's own options.
std::vector<std::string> first_words();

/// The config keys of a run, and then those of a sweep.
std::vector<KeyHelp> all_keys();

}  // namespace locusfit
