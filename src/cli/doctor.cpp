#include "doctor/doctor.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/command_line.hpp"

namespace locusfit {

void doctor_command(const Arguments& arguments) {
  CommandLine line(
      "doctor [--json]",
      "Shows the MPI, vector units, GPUs and NCCL that it finds, holds each engine to the\n"
      "reference, and sums a gradient over all ranks. Start it as you would start training.",
      "mpirun -n 8 locusfit doctor");
  line.options()("json", "print one JSON object");
  if (!line.parse(arguments)) return;

  const World& world = World::launched();
  const bool text = world.is_root() && !line.given("json");
  nlohmann::ordered_json report;
  for (const Fact& fact : find_facts(world)) {
    report["found"][fact.name] = fact.value;
    if (text) fmt::print("{:<14}{}\n", fact.name, fact.value);
  }
  if (text) fmt::print("\n");
  std::fflush(stdout);  // A broken network may end the checks early.
  const std::vector<Check> checks = run_checks(world);
  for (const Check& check : checks) {
    report["checks"][check.name] = {{"result", check.result}, {"reason", check.reason}};
    const char* const colon = check.reason.empty() ? "" : ": ";
    if (text) fmt::print("{:<28}{}{}{}\n", check.name, check.result, colon, check.reason);
  }
  const auto failures = std::ranges::count(checks, "failed", &Check::result);
  report["ok"] = failures == 0;
  if (world.is_root() && !text) print_json(report);
  if (failures > 0) {
    throw SharedFailure(fmt::format("{} check(s) failed; the report gives each cause", failures));
  }
}

}  // namespace locusfit
