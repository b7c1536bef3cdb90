#pragma once

#include <functional>
#include <string>
#include <vector>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/positional_options.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <boost/program_options/variables_map.hpp>
#include <nlohmann/json_fwd.hpp>

#include "cli/commands.hpp"

namespace locusfit {

namespace po = boost::program_options;

/// One subcommand's options and its --help page.
class CommandLine {
 public:
  /// `usage` follows "locusfit " and starts with the subcommand's name.
  CommandLine(std::string usage, std::string summary, std::string example);

  po::options_description_easy_init options() { return options_.add_options(); }

  /// Lists further options under their own heading.
  void add_group(const po::options_description& group) { options_.add(group); }

  /// The one required word that is not an option; `name` is its name in the usage line.
  void operand(const std::string& name, std::string* target);
  /// Likewise, for one or more.
  void operands(const std::string& name, std::vector<std::string>* targets);

  /// Fills the options' targets. Returns false, having printed the help, if that was asked for.
  [[nodiscard]] bool parse(const Arguments& arguments);

  /// Whether the user gave the option, as opposed to leaving it at its default.
  [[nodiscard]] bool given(const std::string& name) const;

  /// Throws a UsageError that points at this subcommand's help.
  [[noreturn]] void reject(const std::string& cause) const;

 private:
  std::string usage_;
  std::string summary_;
  std::string example_;
  po::options_description options_;
  std::string operand_name_;
  std::size_t most_operands_ = 0;
  std::function<void(const std::vector<std::string>&)> take_operands_;
  po::variables_map values_;
};

/// Writes one JSON object to standard output.
void print_json(const nlohmann::ordered_json& object);

}  // namespace locusfit
