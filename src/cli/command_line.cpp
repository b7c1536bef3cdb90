#include "cli/command_line.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

#include <boost/program_options/parsers.hpp>

#include "cli/command_help.hpp"
#include "core/error.hpp"
#include "core/suggest.hpp"
#include "store/json.hpp"

namespace locusfit {
namespace {

std::vector<OptionHelp> help_of(const po::options_description& options) {
  std::vector<OptionHelp> help;
  for (const auto& option : options.options()) {
    const std::string brief =
        option->canonical_display_name(po::command_line_style::allow_dash_for_short);
    help.push_back({"--" + option->long_name(), brief.starts_with('-') ? brief : "",
                    option->format_parameter(), option->description()});
  }
  return help;
}

std::string see_help(const std::string& usage) {
  return "see `locusfit " + usage.substr(0, usage.find(' ')) + " --help`";
}

[[noreturn]] void reject_option(const std::string& word, const po::options_description& options,
                                const std::string& otherwise) {
  const std::string typed = word.substr(0, word.find('='));
  std::vector<std::string> names;
  for (const auto& option : options.options()) names.push_back(option->long_name());
  const std::string bare = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  throw UsageError("unrecognised option '" + typed + "'",
                   did_you_mean(bare, names, otherwise, "--"));
}

}  // namespace

CommandLine::CommandLine(std::string usage, std::string summary, std::string example)
    : usage_(std::move(usage)),
      summary_(std::move(summary)),
      example_(std::move(example)),
      options_("Options", 100, 58) {
  options()("help,h", "show this page");
}

void CommandLine::operand(const std::string& name, std::string* target) {
  operand_name_ = name;
  most_operands_ = 1;
  take_operands_ = [target](const std::vector<std::string>& words) { *target = words.front(); };
}

void CommandLine::operands(const std::string& name, std::vector<std::string>* targets) {
  operand_name_ = name;
  most_operands_ = targets->max_size();
  take_operands_ = [targets](const std::vector<std::string>& words) { *targets = words; };
}

bool CommandLine::parse(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.words;
  if (arguments.help != nullptr) {
    *arguments.help = {usage_, summary_, example_, help_of(options_)};
    return false;
  }
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
    std::cout << "Usage: locusfit " << usage_ << "\n\n"
              << summary_ << "\n\n"
              << options_ << "\nExample:\n  " << example_ << '\n';
    return false;
  }
  std::vector<std::string> found;
  try {
    // Abbreviated options would break scripts whenever an option is added.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    const auto parsed = po::command_line_parser(words).options(options_).style(style).run();
    found = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, values_);
    po::notify(values_);
  } catch (const po::unknown_option& error) {
    reject_option(error.get_option_name(), options_, see_help(usage_));
  } catch (const po::error& error) {
    reject(error.what());
  }
  if (found.size() > most_operands_) reject("unexpected argument '" + found[most_operands_] + "'");
  if (most_operands_ > 0) {
    if (found.empty()) reject(operand_name_ + " is missing");
    take_operands_(found);
  }
  return true;
}

bool CommandLine::given(const std::string& name) const {
  return values_.count(name) > 0 && !values_[name].defaulted();
}

void CommandLine::reject(const std::string& cause) const {
  throw UsageError(cause, see_help(usage_));
}

void print_json(const Json& object) { std::cout << json_text(object, 2); }

}  // namespace locusfit
