#include <cstdio>
#include <exception>
#include <iostream>
#include <new>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "comm/world.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace locusfit {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  void (*run)(const Arguments&);
};

const std::vector<Command> commands = {
    {"simulate", "write a genome, labels and tracks with planted signal", simulate_command},
    {"prepare", "turn sequences, labels and tracks into a data set", prepare_command},
    {"inspect", "summarise a data set and audit it for leaks", inspect_command},
    {"train", "train a model, or resume a run", train_command},
    {"sweep", "train and rank a grid of settings, or join in", sweep_command},
    {"status", "show a sweep's progress, leaders and failures", status_command},
    {"evaluate", "measure a model, or another tool's calls, on a split", evaluate_command},
    {"predict", "score sequences or a genome", predict_command},
    {"export", "write a model as ONNX", export_command},
    {"ensemble", "join several runs into one model", ensemble_command},
    {"baseline", "fit k-mer models on the same splits", baseline_command},
    {"motifs", "turn a model's kernels into motifs, and match them", motifs_command},
    {"explain", "attribute a score to bases and tracks", explain_command},
    {"variants", "score a VCF's alleles", variants_command},
    {"select-tracks", "find the smallest set of tracks that keeps the quality",
     select_tracks_command},
    {"report", "write a run's or a sweep's HTML page", report_command},
    {"bench", "time training or prediction", bench_command},
    {"doctor", "show what this machine has, and test it", doctor_command},
};

void print_overview(std::FILE* stream) {
  fmt::print(stream, "Usage: locusfit COMMAND [OPTIONS]\n\n");
  fmt::print(stream, "Trains networks that find functional elements in a genome.\n\n");
  for (const Command& command : commands) {
    fmt::print(stream, "  {:<15}{}\n", command.name, command.summary);
  }
  fmt::print(stream, "\n`locusfit COMMAND --help` shows its options and an example.\n");
}

void dispatch(const Arguments& words) {
  if (words.empty()) {
    print_overview(stderr);
    throw UsageError("no command given", "choose one from the list");
  }
  if (words[0] == "--help" || words[0] == "-h") return print_overview(stdout);
  if (words[0] == "--version") return fmt::print("locusfit {}\n", LOCUSFIT_VERSION);
  for (const Command& command : commands) {
    if (words[0] == command.name) return command.run({words.begin() + 1, words.end()});
  }
  throw UsageError("unknown command '" + words[0] + "'", "see `locusfit --help`");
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
