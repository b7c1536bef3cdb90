#include "sweep/status.hpp"

#include <iostream>

#include "cli/command_line.hpp"
#include "sweep/status_text.hpp"
#include "sweep/table.hpp"

namespace locusfit {

void status_command(const Arguments& arguments) {
  CommandLine line("status SWEEP [--json | --tsv]",
                   "Shows a sweep's progress, time left, leaders and failures. Writes nothing.",
                   "locusfit status sweep");
  std::string folder;
  line.operand("SWEEP", &folder);
  line.options()("json", "print one JSON object")("tsv", "print results.tsv as it would be now");
  if (!line.parse(arguments)) return;
  if (line.given("json") && line.given("tsv")) line.reject("give --json or --tsv, not both");

  TrialQueue queue{SweepFolder(folder)};
  const Board& board = queue.refresh();
  if (line.given("json")) return print_json(sweep_status(queue.folder(), board));
  std::cout << (line.given("tsv") ? results_table(board)
                                  : status_to_text(sweep_status(queue.folder(), board)));
}

}  // namespace locusfit
