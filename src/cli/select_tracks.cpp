#include "interpret/select_tracks.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include <fmt/ranges.h>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <nlohmann/json.hpp>

#include "cli/bounded.hpp"
#include "cli/model_options.hpp"
#include "core/log.hpp"
#include "train/run_folder.hpp"
#include "train/stop_signals.hpp"

namespace locusfit {

void select_tracks_command(const Arguments& arguments) {
  CommandLine line(
      "select-tracks RUN [-o DIR] [--tolerance X]",
      "Ranks a model's tracks, trains it again on fewer and fewer, and lists the\n"
      "smallest set that keeps its quality on validation. Runs under mpirun too. The\n"
      "same command resumes.",
      "locusfit select-tracks run\n"
      "  locusfit train -c zdna --data data -o small --model.tracks=run/tracks/selected.txt");
  std::string run;
  std::string output;
  std::string data;
  std::string counts;
  bool json = false;
  TrackSelection selection;
  const std::string metrics = fmt::format("one of {}", fmt::join(selection_metrics(), ", "));
  line.operand("RUN", &run);
  auto add = line.options();
  add("output,o", po::value(&output)->value_name("DIR"), "by default RUN/tracks");
  add("data", po::value(&data)->value_name("DATA"), "by default the run's own data");
  add("metric", po::value(&selection.metric)->default_value(selection.metric), metrics.c_str());
  add("tolerance", bounded(line, "tolerance", &selection.tolerance, 0.0, 1.0),
      "how far the metric may fall below that of all tracks");
  add("counts", po::value(&counts)->value_name("N,N..."),
      "sizes of the sets; by default each is half the last");
  add("max-windows", bounded(line, "max-windows", &selection.max_windows, 1, 1'000'000),
      "rank on this many training positives, and as many negatives");
  add("json", po::bool_switch(&json), "print one JSON object");
  add_compute_options(line, selection.compute);
  if (!line.parse(arguments)) return;
  if (std::ranges::count(selection_metrics(), selection.metric) == 0) {
    line.reject("--metric is " + metrics);
  }
  std::istringstream list(counts);
  for (std::string word; std::getline(list, word, ',');) {
    int& count = selection.counts.emplace_back();
    if (!boost::conversion::try_lexical_convert(word, count) || count < 1) {
      line.reject("--counts is a list of positive numbers, such as 100,30,10");
    }
  }

  catch_stop_signals();
  selection.run = run;
  selection.output = output.empty() ? fs::path(run) / "tracks" : fs::path(output);
  const World& world = World::launched();
  const Json summary = select_fewest_tracks(open_run_data(run, data), selection, world);
  log_info("`train --model.tracks` and `prepare --tracks` take {}",
           (selection.output / "selected.txt").string());
  if (!world.is_root()) return;
  if (json) return print_json(summary);
  std::cout << selection_to_text(summary);
}

}  // namespace locusfit
