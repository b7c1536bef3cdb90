#include "train/fine_tune.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/log.hpp"
#include "store/model_file.hpp"

namespace locusfit {
namespace {

bool has_same_weights(const Stage& a, const Stage& b) {
  return a.operation == b.operation && a.width == b.width && a.taps.length == b.taps.length &&
         a.raw.channels == b.raw.channels && a.weight.size == b.weight.size;
}

void adopt_tracks(const SavedModel& source, const Stage& from, const Schema& schema,
                  const Stage& to, std::span<float> parameters) {
  std::map<std::string, std::size_t> known;
  for (std::size_t i = 0; i < source.schema.tracks.size(); ++i) {
    known[source.schema.tracks[i].name] = i;
  }
  const std::size_t size = static_cast<std::size_t>(to.track_taps.length) * to.track_width;
  std::size_t adopted = 0;
  for (std::size_t i = 0; i < schema.tracks.size(); ++i) {
    const auto weights = parameters.subspan(to.track_weight.offset + i * size, size);
    std::ranges::fill(weights, 0.0F);
    const auto found = known.find(schema.tracks[i].name);
    if (found == known.end() || schema.tracks[i].scale == 0) continue;
    const float factor =
        std::pow(source.schema.tracks[found->second].scale / schema.tracks[i].scale,
                 source.spec.track_power);
    const float* const old = &source.weights[from.track_weight.offset + found->second * size];
    std::transform(old, old + size, weights.begin(), [&](float weight) { return weight * factor; });
    ++adopted;
  }
  if (adopted < schema.tracks.size()) {
    log_info("{} tracks start from zero weights", schema.tracks.size() - adopted);
  }
}

}  // namespace

void adopt_weights(const fs::path& run, const Plan& plan, const Schema& schema,
                   std::span<float> parameters) {
  const SavedModel source = load_model(run);
  const Plan source_plan(source.spec);
  const auto& stages = plan.stages();
  const auto refuse = [&](const std::string& difference) {
    throw InputError(run, "cannot be started from: " + difference,
                     "use the [model] section of its config.ini, and inputs of the same kind");
  };
  if (source_plan.stages().size() != stages.size()) refuse("it has another number of layers");
  if (source.spec.track_power != plan.spec().track_power) refuse("its track_power differs");
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const Stage& from = source_plan.stages()[index];
    const Stage& to = stages[index];
    if (!has_same_weights(from, to)) {
      if (index == 0 || index + 1 < stages.size())
        refuse(fmt::format("layer {} differs", index + 1));
      log_info("the output layer differs from that of {}, and starts afresh", run.string());
      break;
    }
    for (const auto block : {&Stage::weight, &Stage::recurrent, &Stage::bias}) {
      std::copy_n(source.weights.data() + (from.*block).offset, (from.*block).size,
                  parameters.data() + (to.*block).offset);
    }
  }
  adopt_tracks(source, source_plan.stages().front(), schema, stages.front(), parameters);
}

}  // namespace locusfit
