#include "cli/reference.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "cli/command_table.hpp"

namespace locusfit {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) safe += '\\';
    safe += letter == '\n' ? ' ' : letter;
  }
  return safe;
}

std::string cell(std::string_view text) { return escaped(text, "|<*"); }

std::string code_cell(std::string_view text) {
  return text.empty() ? "" : '`' + escaped(text, "|") + '`';
}

std::string unindented(std::string text) {
  for (std::size_t end = 0; (end = text.find("\n  ", end)) != std::string::npos;) {
    text.erase(++end, 2);
  }
  return text;
}

std::string command_section(const Command& command, const std::vector<KeyHelp>& keys) {
  const CommandHelp help = command.help();
  std::string rows;
  bool takes_keys = false;
  for (const OptionHelp& option : help.options) {
    if (std::ranges::count(keys, option.name.substr(2), &KeyHelp::name) > 0) {
      takes_keys = true;
    } else if (option.name != "--help") {
      const std::string names = (option.brief.empty() ? "" : option.brief + ", ") + option.name;
      rows +=
          fmt::format("| `{}` | {} | {} |\n", names, code_cell(option.value), cell(option.text));
    }
  }
  if (takes_keys) rows += "| `--section.key` | `X` | overrides a [config key](#config-keys) |\n";
  return fmt::format(
      "\n## {}\n\n```\nlocusfit {}\n```\n\n{}\n\n| option | value (=default) | meaning |\n"
      "|---|---|---|\n{}\n```sh\n{}\n```\n",
      command.name, help.usage, help.summary, rows, unindented(help.example));
}

std::string keys_section(const std::vector<KeyHelp>& keys) {
  std::string text =
      "\n## Config keys\n\nA config is an INI file in which `train.epochs` is `epochs` under "
      "`[train]`. A default holds where\nthe config does not set the key. Only `sweep` reads "
      "`[sweep]`.\n\n| key | default | values | meaning |\n|---|---|---|---|\n";
  for (const KeyHelp& key : keys) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", key.name, code_cell(key.standard),
                        cell(key.values), cell(key.text));
  }
  return text;
}

}  // namespace

std::string reference_page() {
  std::string page =
      "# Command and config reference\n\n"
      "`locusfit --reference` writes this page from the program's own options; `make reference`\n"
      "renews it.\n\n"
      "Results go to files or standard output, and progress to standard error. The exit status is\n"
      "0 when done, 1 for bad input or a failure, 2 for wrong usage, and 75 after a signal, when\n"
      "the same command resumes.\n\n| command | what it does |\n|---|---|\n";
  for (const Command& command : all_commands()) {
    page += fmt::format("| [{0}](#{0}) | {1} |\n", command.name, command.summary);
  }
  const std::vector<KeyHelp> keys = all_keys();
  for (const Command& command : all_commands()) page += command_section(command, keys);
  return page + keys_section(keys);
}

}  // namespace locusfit
