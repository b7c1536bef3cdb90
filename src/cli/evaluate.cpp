#include "infer/evaluate.hpp"

#include <iostream>

#include <nlohmann/json.hpp>

#include "cli/model_options.hpp"
#include "train/run_folder.hpp"

namespace locusfit {

void evaluate_command(const Arguments& arguments) {
  CommandLine line(
      "evaluate RUN|CALLS [--data DATA] [--split test]",
      "Measures a run's model on a split, for each window and each base. Given a BED,\n"
      "bedGraph or bigWig file and --data, measures another tool's calls instead.",
      "locusfit evaluate run --json\n  locusfit evaluate zhunt.bed --data data");
  std::string subject;
  std::string data;
  std::string split = "test";
  bool json = false;
  ComputeSettings compute;
  line.operand("RUN", &subject);
  auto add = line.options();
  add("data", po::value(&data)->value_name("DATA"), "by default the run's own data");
  add("split", po::value(&split)->default_value(split), "train, valid or test");
  add("json", po::bool_switch(&json), "print one JSON object");
  const StrandOption strands(line);
  add_compute_options(line, compute);
  if (!line.parse(arguments)) return;
  const bool calls = fs::exists(subject) && !fs::is_directory(subject);
  if (calls && data.empty()) line.reject("name a run's folder, or give a file of calls its --data");

  const World& world = World::launched();
  const Evaluation evaluation =
      calls ? evaluate_calls(subject, Dataset(data), parse_split(split), compute.threads, world)
            : evaluate_model(strands.load(subject), open_run_data(subject, data),
                             parse_split(split), compute, world);
  if (!world.is_root()) return;
  if (json) return print_json(evaluation_to_json(evaluation));
  std::cout << evaluation_to_text(evaluation);
}

}  // namespace locusfit
