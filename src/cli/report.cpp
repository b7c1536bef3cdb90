#include "report/report.hpp"

#include <nlohmann/json.hpp>

#include "cli/model_options.hpp"

namespace locusfit {

void report_command(const Arguments& arguments) {
  CommandLine line(
      "report RUN|SWEEP -o report.html",
      "Writes one HTML page that needs no other file, and its figures as SVG files beside it.\n"
      "It shows what `baseline`, `motifs` and `select-tracks` have found for the run.",
      "locusfit report run -o report.html");
  ReportConfig config;
  std::string subject;
  const auto path = [](fs::path& target, const char* name) {
    return po::value<std::string>()->value_name(name)->notifier(
        [&target](const std::string& text) { target = text; });
  };
  const auto set_split = [&](const std::string& name) { config.split = parse_split(name); };
  line.operand("RUN or SWEEP", &subject);
  auto add = line.options();
  add("output,o", path(config.output, "FILE")->required(), "the page");
  add("data", path(config.data, "DATA"), "by default the run's own data");
  add("split", po::value<std::string>()->value_name("X")->notifier(set_split),
      "test, valid or train");
  add("baselines", path(config.baselines, "DIR"), "by default RUN/baselines");
  add("motifs", path(config.motifs, "DIR"), "by default RUN/motifs");
  add("tracks", path(config.tracks, "DIR"), "by default RUN/tracks");
  add("json", "print one JSON object");
  add_compute_options(line, config.compute);
  if (!line.parse(arguments)) return;
  config.subject = subject;

  const WrittenReport written = write_report(config);
  if (!line.given("json")) return;
  print_json(
      {{"page", config.output}, {"sections", written.sections}, {"figures", written.figures}});
}

}  // namespace locusfit
