#include "cli/command_line.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

#include <boost/program_options/parsers.hpp>
#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace locusfit {

CommandLine::CommandLine(std::string usage, std::string summary, std::string example)
    : usage_(std::move(usage)),
      summary_(std::move(summary)),
      example_(std::move(example)),
      options_("Options", 100, 58) {
  options()("help,h", "show this page");
}

void CommandLine::operand(const std::string& name, std::string* target) {
  operand_name_ = name;
  operand_ = target;
}

bool CommandLine::parse(const Arguments& arguments) {
  if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
    std::cout << "Usage: locusfit " << usage_ << "\n\n"
              << summary_ << "\n\n"
              << options_ << "\nExample:\n  " << example_ << '\n';
    return false;
  }
  std::vector<std::string> operands;
  try {
    // Abbreviated options would break scripts whenever an option is added.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    const auto parsed = po::command_line_parser(arguments).options(options_).style(style).run();
    operands = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, values_);
    po::notify(values_);
  } catch (const po::error& error) {
    reject(error.what());
  }
  const std::size_t expected = operand_ == nullptr ? 0 : 1;
  if (operands.size() > expected) reject("unexpected argument '" + operands[expected] + "'");
  if (operands.size() < expected) reject(operand_name_ + " is missing");
  if (operand_ != nullptr) *operand_ = operands.front();
  return true;
}

bool CommandLine::given(const std::string& name) const {
  return values_.count(name) > 0 && !values_[name].defaulted();
}

void CommandLine::reject(const std::string& cause) const {
  throw UsageError(cause, "see `locusfit " + usage_.substr(0, usage_.find(' ')) + " --help`");
}

void print_json(const nlohmann::ordered_json& object) {
  std::cout << object.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

}  // namespace locusfit
