#include <cstdio>
#include <exception>
#include <iostream>
#include <new>

#include <fmt/core.h>

#include "cli/command_table.hpp"
#include "cli/completion.hpp"
#include "cli/reference.hpp"
#include "comm/world.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/suggest.hpp"

namespace locusfit {
namespace {

void print_overview(std::FILE* stream) {
  fmt::print(stream, "Usage: locusfit COMMAND [OPTIONS]\n\n");
  fmt::print(stream, "Trains networks that find functional elements in a genome.\n\n");
  for (const Command& command : all_commands()) {
    fmt::print(stream, "  {:<15}{}\n", command.name, command.summary);
  }
  fmt::print(stream,
             "\n`locusfit COMMAND --help` shows its options and an example.\n"
             "`locusfit --reference` prints all of them, and every config key, as Markdown.\n");
}

void dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_overview(stderr);
    throw UsageError("no command given", "choose one from the list");
  }
  const std::string& first = words[0];
  if (first == "help" || first == "--help" || first == "-h") {
    return words.size() > 1 && words[1] != "--help" ? dispatch({words[1], "--help"})
                                                    : print_overview(stdout);
  }
  if (first == "--version") return fmt::print("locusfit {}\n", LOCUSFIT_VERSION);
  if (first == "--reference") return fmt::print("{}", reference_page());
  if (first == "--complete" && words.size() == 2) {
    for (const std::string& word : completions(words[1])) fmt::print("{}\n", word);
    return;
  }
  if (const Command* command = find_command(first)) {
    return command->run({.words = {words.begin() + 1, words.end()}});
  }
  throw UsageError("unknown command '" + first + "'",
                   did_you_mean(first, first_words(), "see `locusfit --help`"));
}

int fail(int status, const char* message) {
  std::fprintf(stderr, "locusfit: %s\n", message);
  World::shut_down(status, /*all_ranks_agree=*/false);
  return status;
}

}  // namespace
}  // namespace locusfit

int main(int argc, char** argv) {
  using namespace locusfit;
  int status = 0;
  try {
    dispatch({argv + 1, argv + argc});
    if (!std::cout.flush() || std::fflush(stdout) != 0) {
      throw Error("cannot write to standard output", "check the free space");
    }
  } catch (const SharedFailure& error) {
    log_line(std::string("locusfit: ") + error.what());
    status = 1;
  } catch (const Interrupted& stop) {
    log_line(std::string("locusfit: ") + stop.what());
    status = 75;
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory; ask for more, or use fewer threads or a smaller batch");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
  World::shut_down(status, /*all_ranks_agree=*/true);
  return status;
}
