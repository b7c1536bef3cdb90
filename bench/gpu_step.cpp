// Times Engine::step on random batches, with nothing but the engine. Prints one JSON line.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "engine/random_case.hpp"

namespace locusfit {
namespace {

using Words = std::map<std::string, std::string>;

/// The papers' models, as bench/peer.py builds them.
Plan plan_of(const std::string& name) {
  if (name == "tad") return Plan(build_model({}, {1000}, 1));
  ModelSettings model{.architecture = name, .lstm_units = 64, .lstm_layers = 2, .dropout = 0.7};
  const bool window = name == "zdna-window";
  model.kernels = window ? std::vector{64} : std::vector{36, 64};
  model.kernel_length = {window ? 13 : 25};
  model.strides = {window ? 4 : 2};
  model.conv_layers = window ? 1 : 2;
  return Plan(build_model(model, {5000, true, 1030}, 1));
}

/// Tracks are as sparse as real ones: about 110 runs a window, which cover 0.5% of all values.
Batch make_batch(const Plan& plan, int size, RandomCase& random) {
  Batch batch = random.batch(plan, size);
  batch.tracks = {};
  for (int window = 0; window < size; ++window) {
    for (int track = 0; track < plan.input().tracks; ++track) {
      const int start = random.between(0, plan.input().length - 240);
      if (random.chance(0.107)) batch.tracks.runs.push_back({start, start + 240, track, 1});
    }
    batch.tracks.finish_window();
  }
  return batch;
}

/// Over all trials, each of which has a thread and an engine. The median of five rounds.
double samples_per_second(const Plan& plan, const EngineOptions& options, int size, int trials,
                          double seconds) {
  RandomCase random(1);
  std::vector<Batch> batches(4);
  for (Batch& batch : batches) batch = make_batch(plan, size, random);
  std::vector<std::unique_ptr<Engine>> engines(trials);
  for (auto& engine : engines) engine = std::make_unique<Engine>(plan, options, random.state(plan));
  ThreadPool pool(trials);
  const auto round = [&] {
    std::atomic<std::size_t> samples = 0;
    const Stopwatch clock;
    pool.run([&](int trial) {
      for (std::size_t step = 0; step < batches.size() || clock.seconds() < seconds / 5; ++step) {
        engines[trial]->step(batches[step % batches.size()], {});
        samples += size;
      }
      if (!std::isfinite(engines[trial]->take_loss())) {
        throw Error("the loss is not finite", "run the GPU tests");
      }
    });
    return static_cast<double>(samples) / clock.seconds();
  };
  round();
  std::array<double, 5> rates{};
  std::ranges::generate(rates, round);
  std::ranges::sort(rates);
  return rates[2];
}

void run(const std::vector<std::string>& arguments) {
  const std::map<std::string, std::vector<std::string>> choices = {
      {"model", {"tad", "zdna-window", "zdna-track"}},
      {"device", {"cuda", "cpu"}},
      {"engine", {"fused", "torch"}},
      {"precision", {"bf16", "fp32"}}};
  Words words = {{"batch", "50"}, {"trials", "1"}, {"seconds", "3"}};
  std::string usage = "give any of batch=N trials=N seconds=N";
  for (const auto& [key, values] : choices) {
    words[key] = values.front();
    usage += fmt::format(" {}={}", key, fmt::join(values, "|"));
  }
  for (const std::string& argument : arguments) {
    const std::string key = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(key.size() + 1, argument.size()));
    const bool valid = choices.contains(key)
                           ? std::ranges::count(choices.at(key), value) > 0
                           : words.contains(key) && std::strtol(value.c_str(), nullptr, 10) > 0;
    if (!valid) throw UsageError("cannot use '" + argument + "'", usage);
    words[key] = value;
  }
  const EngineOptions options{
      .kind = words["engine"] == "fused" ? EngineKind::Fused : EngineKind::Torch,
      .precision = words["precision"] == "bf16" ? Precision::Bf16 : Precision::Fp32,
      .gpu = words["device"] == "cuda" ? std::optional(0) : std::nullopt};
  const int trials = std::stoi(words["trials"]);
  const double rate =
      samples_per_second(plan_of(words["model"]), options, std::stoi(words["batch"]), trials,
                         std::stod(words["seconds"]));
  fmt::print(
      R"({{"model": "{}", "engine": "{}", "precision": "{}", "trials": {}, "samples_per_s": {:.1f}}})"
      "\n",
      words["model"], words["engine"], words["precision"], trials, rate);
}

}  // namespace
}  // namespace locusfit

int main(int argc, char** argv) {
  try {
    locusfit::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu_step: %s\n", error.what());
    return 1;
  }
}
