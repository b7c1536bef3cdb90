#include "cli/completion.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "cli/command_table.hpp"

namespace locusfit {
namespace {

using Words = std::vector<std::string>;

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// The values in a text such as "auto, fp32 or bf16" or "... one of tad, zdna"; none in any other.
Words listed_in(const std::string& text) {
  constexpr std::string_view lead = "one of ";
  const std::size_t start = text.find(lead);
  Words words = words_of(start == std::string::npos ? text : text.substr(start + lead.size()));
  if (words.size() < 2) return {};
  if (const auto last = words.end() - 2; *last == "or" && last != words.begin()) {
    *(words.erase(last) - 1) += ',';
  }
  words.back() += ',';
  for (std::string& word : words) {
    if (!word.ends_with(',')) return {};
    word.pop_back();
  }
  return words;
}

Words values_of(const std::string& name, const CommandHelp& help) {
  for (const KeyHelp& key : all_keys()) {
    if (name == "--" + key.name) return listed_in(key.values);
  }
  for (const OptionHelp& option : help.options) {
    if (name == option.name || name == option.brief) return listed_in(option.text);
  }
  return {};
}

Words candidates(const Words& words) {
  if (words.size() == 2 || (words.size() == 3 && words[1] == "help")) return first_words();
  const Command* command = words.size() < 2 ? nullptr : find_command(words[1]);
  if (command == nullptr) return {};
  const CommandHelp help = command->help();
  const std::string& last = words.back();
  if (!last.starts_with('-')) return values_of(words[words.size() - 2], help);

  Words found;
  if (const std::size_t equals = last.find('='); equals != std::string::npos) {
    const std::string before = last.substr(0, last.find_last_of("=,") + 1);  // A sweep takes lists.
    found = values_of(last.substr(0, equals), help);
    for (std::string& value : found) value.insert(0, before);
  } else {
    std::ranges::transform(help.options, std::back_inserter(found), &OptionHelp::name);
  }
  return found;
}

}  // namespace

Words completions(const std::string& line) {
  Words words = words_of(line);
  if (line.ends_with(' ')) words.emplace_back();
  Words found = candidates(words);
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

}  // namespace locusfit
