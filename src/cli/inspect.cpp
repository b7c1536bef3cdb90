#include <iostream>

#include <nlohmann/json.hpp>

#include "cli/command_line.hpp"
#include "data_prep/summary.hpp"

namespace locusfit {

void inspect_command(const Arguments& arguments) {
  std::string folder;
  bool json = false;
  bool fasta = false;
  CommandLine line("inspect DATA [--json | --fasta]",
                   "Summarises a data set, verifies its checksums and audits it for leaks.",
                   "locusfit inspect data --json");
  line.operand("DATA", &folder);
  auto add = line.options();
  add("json", po::bool_switch(&json), "print one JSON object");
  add("fasta", po::bool_switch(&fasta), "print every window, unshifted, with its label and split");
  if (!line.parse(arguments)) return;
  if (json && fasta) line.reject("give --json or --fasta, not both");

  const Dataset data(folder);
  if (fasta) return write_fasta(data, std::cout);
  ThreadPool pool(static_cast<int>(allowed_cpus().size()));
  if (!json) std::cout << describe(data.manifest()) << '\n' << std::flush;
  const Leakage leakage = audit(data, pool);
  if (json) {
    auto summary = summary_json(data.manifest());
    summary["leakage"] = summary_json(leakage);
    print_json(summary);
  } else {
    std::cout << describe(leakage);
  }
}

}  // namespace locusfit
