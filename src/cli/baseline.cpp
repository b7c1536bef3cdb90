#include <algorithm>
#include <iostream>
#include <sstream>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "baselines/fit.hpp"
#include "baselines/leaderboard.hpp"
#include "cli/bounded.hpp"
#include "core/log.hpp"
#include "infer/evaluate.hpp"
#include "train/run_folder.hpp"

namespace locusfit {
namespace {

using Words = std::vector<std::string>;

/// Takes "a,b", "a, b" and "a b" alike.
template <typename T>
auto* list_of(std::vector<T>& target) {
  return po::value<Words>()->multitoken()->value_name("A,B")->notifier([&](const Words& words) {
    target.clear();
    std::string text = fmt::format("{}", fmt::join(words, " "));
    std::ranges::replace(text, ',', ' ');
    std::istringstream items(text);
    for (T item; items >> item;) target.push_back(item);
    if (target.empty() || !items.eof()) throw po::error("cannot read the list '" + text + "'");
  });
}

}  // namespace

void baseline_command(const Arguments& arguments) {
  CommandLine line(
      "baseline --data DATA... -o DIR [--against RUN...] [--models A,B] [--k 6,9,12]",
      "Tunes and fits simple models on a data set's training split, and compares them on its\n"
      "test split. Several data sets, each with its run, are the folds of a cross-validation.",
      "locusfit baseline --data data -o baselines --models forest,logistic-all --k 6\n"
      "  locusfit baseline --against run");
  BaselineConfig config;
  Words folders;
  Words runs;
  std::string output;
  std::string split_name = "test";
  ComputeSettings compute;
  const auto models_help = fmt::format("by default all that suit the data; each is one of {}",
                                       fmt::join(baseline_names(), ", "));
  auto add = line.options();
  add("data", po::value(&folders)->multitoken()->value_name("DATA"), "by default each run's own");
  add("against", po::value(&runs)->multitoken()->value_name("RUN"), "a network to compare with");
  add("output,o", po::value(&output)->value_name("DIR"), "by default RUN/baselines");
  add("models", list_of(config.models), models_help.c_str());
  add("k", list_of(config.kmer_lengths), "lengths of the 500 commonest k-mers (6,9,12)");
  add("folds", bounded(line, "folds", &config.folds, 2, 100),
      "of the cross-validation that tunes each model");
  add("max-windows", bounded(line, "max-windows", &config.most_windows, 10, 10'000'000),
      "to learn from; more are sampled");
  add("split", po::value(&split_name)->default_value(split_name), "train, valid or test");
  add("threads", bounded(line, "threads", &compute.threads, 0, 4096), "0 uses every CPU");
  add("json", "print one JSON object");
  if (!line.parse(arguments)) return;
  if (folders.empty() && runs.empty()) line.reject("name a data set with --data");
  if (folders.empty()) folders.resize(runs.size());
  if (!runs.empty() && runs.size() != folders.size()) line.reject("name one run for each data set");
  if (!line.given("output") && runs.size() != 1) line.reject("name an output folder with -o");
  if (!line.given("output")) output = fs::path(runs[0]) / "baselines";
  if (output.empty()) line.reject("--output is empty");
  const Split split = parse_split(split_name);

  std::vector<Dataset> data;
  data.reserve(folders.size());
  for (std::size_t i = 0; i < folders.size(); ++i) {
    data.push_back(runs.empty() ? Dataset(folders[i]) : open_run_data(runs[i], folders[i]));
  }
  require_fittable(data, split, config);
  ResultFolder results(output, baseline_format, {});
  const Stopwatch clock;
  const World alone;
  std::vector<Contender> networks;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Ensemble model = load_ensemble(runs[i]);
    networks.push_back({evaluate_model(model, data[i], split, compute, alone).scores.windows,
                        model.thresholds.window});
  }
  ThreadPool pool(alone.threads(compute.threads));
  const std::vector<BaselineSet> sets =
      fit_baselines(data, split, config, load_scores(output), pool);
  const Leaderboard board = rank_baselines(sets, networks, pool);
  save_scores(results, sets);
  save_leaderboard(results, board);
  log_info("Wrote {} in {}.", output, format_duration(clock.seconds()));
  if (line.given("json")) return print_json(leaderboard_to_json(board));
  std::cout << leaderboard_to_text(board);
}

}  // namespace locusfit
