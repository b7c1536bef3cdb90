#include "doctor/doctor.hpp"

#include <functional>
#include <map>

#include <fmt/ranges.h>

#include "comm/node.hpp"
#include "engine/gpus.hpp"
#include "engine/self_test.hpp"
#include "infer/compute.hpp"
#include "kernels/kernels.hpp"
#include "train/replica.hpp"

namespace locusfit {
namespace {

/// The ranks' common text, or each text with the ranks that have it. Empty texts are left out.
std::string merged(const World& world, const std::string& mine) {
  std::map<std::string, std::vector<int>> ranks;
  for (int rank = 0; const std::string& text : world.gather_bytes(mine)) {
    ranks[text].push_back(rank++);
  }
  if (ranks.size() == 1) return mine;
  std::vector<std::string> parts;
  for (const auto& [text, having] : ranks) {
    if (!text.empty()) parts.push_back(fmt::format("{} [rank {}]", text, fmt::join(having, ",")));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// What `ask` returns, or else why it failed.
std::string attempt(const std::function<std::string()>& ask) {
  try {
    return ask();
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string list_gpus(const GpuSurvey& survey) {
  if (!survey.obstacle.empty()) return "none usable: " + survey.obstacle;
  std::map<std::string, int> kinds;
  for (const Gpu& gpu : survey.gpus) {
    ++kinds[fmt::format("{} ({} GiB, sm_{})", gpu.name, gpu.bytes >> 30, gpu.capability)];
  }
  std::vector<std::string> parts;
  parts.reserve(kinds.size());
  for (const auto& [kind, count] : kinds) parts.push_back(fmt::format("{} x {}", count, kind));
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// Between them, these have every kind of layer, input and output.
std::vector<Plan> test_models() {
  const auto plan = [](const char* architecture, int stride, int tracks, int track_channels) {
    return Plan(build_model({.architecture = architecture,
                             .kernels = {16},
                             .strides = {stride},
                             .lstm_units = 10,
                             .track_channels = track_channels},
                            {100, true, tracks}, 2));
  };
  return {plan("2layerCNN_LSTM", 1, 0, 0), plan("1layerCNN_Dense", 1, 0, 0),
          plan("zdna-cnn", 2, 3, 0), plan("zdna-window", 2, 3, 0), plan("zdna", 2, 3, 4)};
}

std::string test_engine(const EngineOptions& options) {
  RandomCase random(1);
  for (const Plan& plan : test_models()) {
    // Once in a while rounding turns a near tie in a pool. A fault shows on other data too.
    if (find_deviation(plan, options, random).empty()) continue;
    if (std::string found = find_deviation(plan, options, random); !found.empty()) return found;
  }
  return "";
}

/// Takes a step as training does, and compares its gradient with the sum of the ranks' own.
std::string test_sum(const EngineOptions& options, const World& world) {
  const Plan plan = test_models().front();
  const Batch batch = RandomCase(world.rank()).batch(plan, 2);
  Replica replica(plan, options, RandomCase(0).state(plan), world);
  Engine& engine = replica.engine();
  engine.differentiate(batch);
  const std::span<const float> own = engine.gradient();
  const std::vector<float> all = world.gather(std::vector(own.begin(), own.end()));
  std::vector<float> want(own.size());
  for (std::size_t i = 0; i < all.size(); ++i) want[i % want.size()] += all[i];
  replica.step(batch, {});
  const double error = relative_error(engine.gradient(), want);
  return error < 1e-4 ? "" : fmt::format("the relative error of the sum is {:.2g}", error);
}

/// Only a failure that all ranks share is a finding: after any other, they cannot all go on.
std::string try_sum(const std::string& device, const World& world) {
  try {
    return test_sum(resolve({.device = device, .threads = 1}, world), world);
  } catch (const SharedFailure& error) {
    return error.what();
  }
}

std::string try_sharing_gpus(const World& world) {
  return attempt([&] {
    resolve({.device = "cuda"}, world);
    return "";
  });
}

}  // namespace

std::vector<Fact> find_facts(const World& world) {
  const GpuSurvey& survey = survey_gpus();
  std::vector<std::string> sets;
  for (const auto* set : kernels::available_sets()) sets.emplace_back(set->name);
  std::vector<Fact> facts = {
      {"mpi", mpi_version()},
      {"ranks", std::to_string(world.size())},
      {"hosts", host_name()},
      {"threads", std::to_string(world.threads(0))},
      {"vector_units",
       fmt::format("{} (of {})", kernels::default_set().name, fmt::join(sets, ", "))},
      {"gpus", list_gpus(survey)},
      {"driver", survey.driver.empty() ? "" : "for CUDA up to " + survey.driver},
      {"cuda", survey.runtime},
      {"nccl", attempt(nccl_version)}};
  for (Fact& fact : facts) fact.value = merged(world, fact.value.empty() ? "none" : fact.value);
  return facts;
}

std::vector<Check> run_checks(const World& world) {
  std::vector<Check> checks;
  const auto check = [&](const std::string& name, const std::string& obstacle,
                         const std::function<std::string()>& test) {
    if (!obstacle.empty()) return checks.push_back({name, "skipped", obstacle});
    const std::string fault = merged(world, test());
    checks.push_back({name, fault.empty() ? "ok" : "failed", fault});
  };
  for (const std::string device : {"cpu", "cuda"}) {
    std::string obstacle = device == "cpu" ? "" : gpu_obstacle(world);
    if (device == "cuda" && obstacle.empty()) {
      check("cuda: a GPU for each rank", "", [&] { return try_sharing_gpus(world); });
      if (checks.back().result != "ok") obstacle = "not every rank has a GPU of its own";
    }
    for (const std::string engine : {"torch", "fused"}) {
      for (const std::string precision : {"fp32", "bf16"}) {
        const bool is_reference = device == "cpu" && engine == "torch" && precision == "fp32";
        if (is_reference) continue;
        check(fmt::format("{}: {} engine, {}", device, engine, precision), obstacle, [&] {
          const EngineOptions options = resolve({precision, device, engine, 1}, world);
          return attempt([&] { return test_engine(options); });
        });
      }
    }
    if (obstacle.empty() && world.size() == 1) obstacle = "one rank; start several with mpirun";
    check(device == "cpu" ? "cpu: sum by MPI" : "cuda: sum by NCCL", obstacle,
          [&] { return try_sum(device, world); });
  }
  return checks;
}

}  // namespace locusfit
