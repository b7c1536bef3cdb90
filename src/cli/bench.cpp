#include "train/bench.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "cli/model_options.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "data_prep/simulate.hpp"
#include "genome/track_files.hpp"
#include "train/training_loop.hpp"

namespace locusfit {
namespace {

constexpr double max_simulated_bases = 500e6;

/// Windows like those of the architecture's paper, unless `window` or `tracks` says otherwise.
ShardSet simulated_windows(const RunConfig& config, int window, int tracks) {
  Schema schema = paper_schema(config.model);
  if (window > 0) schema.window = window;
  if (tracks < 0) tracks = schema.per_base ? 1030 : 0;
  for (int track = 0; track < tracks; ++track) {
    schema.tracks.push_back({std::to_string(track), 1, track});
  }
  plan_model(config, schema);  // Refuses a model that is too large before any window is made.
  if (1.0 * config.batch * schema.window > max_simulated_bases) {
    throw Error(fmt::format("a simulated batch would have over {:.0f} bases", max_simulated_bases),
                "lower train.batch or --window");
  }
  const int batches = std::clamp(1'000'000 / schema.window / config.batch, 1, 8);
  return {schema, random_shard(schema, static_cast<std::size_t>(batches) * config.batch)};
}

}  // namespace

void bench_command(const Arguments& arguments) {
  CommandLine line("bench -c CONFIG [--predict] [--data DATA] [--section.key=value ...]",
                   "Times the real training loop, or prediction. Runs under mpirun too.",
                   "locusfit bench -c tad-paper --train.precision=bf16 --json");
  std::string data;
  int window = 0;
  int tracks = -1;
  double seconds = 3;
  auto add = line.options();
  add("predict", "time prediction, not training");
  add("data", po::value(&data)->value_name("DATA"), "time on this data set, not on simulated data");
  add("window", po::value(&window)->value_name("N"), "simulated bases (1000; for zdna, 5000)");
  add("tracks", po::value(&tracks)->value_name("N"), "simulated tracks (0; for zdna, 1030)");
  add("seconds", po::value(&seconds)->default_value(seconds), "how long to time");
  add("json", "print one JSON object");
  const ConfigOptions options(line);
  if (!line.parse(arguments)) return;
  if (!data.empty() && (line.given("window") || line.given("tracks"))) {
    line.reject("--data has its own window and tracks");
  }
  if (line.given("window") && (window < 1 || window > max_window)) {
    line.reject(fmt::format("--window is from 1 to {}", max_window));
  }
  if (line.given("tracks") && (tracks < 0 || tracks > max_tracks)) {
    line.reject(fmt::format("--tracks is from 0 to {}", max_tracks));
  }
  if (!(seconds > 0)) line.reject("--seconds must be positive");

  const RunConfig config = parse_config(options.settings());
  if (config.is_ensemble()) log_info("timing the first of the ensemble's networks");
  const ShardSet shards = data.empty()
                              ? simulated_windows(config, window, tracks)
                              : ShardSet(Dataset(data), Split::Train, config.shard_bytes());
  const World& world = World::launched();
  const auto listed = with_listed_tracks(config, shards);
  const BenchResult result = (line.given("predict") ? bench_prediction : bench_training)(
      config, listed ? *listed : shards, seconds, world);
  if (!world.is_root()) return;
  if (!line.given("json")) {
    return fmt::print("{:.0f} samples/s ({:.0f} to {:.0f}); {}\n", result.samples_per_s,
                      result.slowest, result.fastest, describe(result.options, world));
  }
  print_json({{"samples_per_s", result.samples_per_s},
              {"range", {result.slowest, result.fastest}},
              {"flops_per_sample", result.flops_per_sample},
              {"device", result.options.gpu ? "cuda" : "cpu"},
              {"engine", engine_name(result.options)},
              {"precision", precision_name(result.options)},
              {"ranks", world.size()},
              {"threads", result.options.threads}});
}

}  // namespace locusfit
