#pragma once

#include "core/random.hpp"
#include "model/architectures.hpp"
#include "model/plan.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// Tiles with two labels and three tracks, of which the last two are each other's strand mates.
inline Schema tile_schema() {
  return {.window = 61,
          .flank = 9,
          .per_base = true,
          .labels = {"a", "b"},
          .tracks = {{"x", 2, 0}, {"y.plus", 3, 2}, {"y.minus", 5, 1}}};
}

inline Plan small_plan(const std::string& architecture, const Schema& schema) {
  return Plan(build_model(
      {.architecture = architecture, .kernels = {4}, .kernel_length = {7}, .strides = {2}},
      {schema.window, true, static_cast<int>(schema.tracks.size())}, 2));
}

/// About a fifth of the windows have sites. Each window's first track run has its id as value.
inline Shard random_tiles(const Schema& schema, int first_id, int count) {
  Shard shard;
  const int length = schema.stored_length();
  for (int id = first_id; id < first_id + count; ++id) {
    const RandomKey key(id);
    const auto run = [&](const char* kind, int channel, float value) {
      const int start = static_cast<int>(key.at(kind).at(channel).below(length - 12));
      return Run{start, start + 1 + static_cast<int>(key.at(start).below(12)), channel, value};
    };
    shard.names.push_back(std::to_string(id));
    shard.min_shifts.push_back(id % 2 == 0 ? -schema.flank : 0);
    shard.max_shifts.push_back(id % 3 == 0 ? schema.flank : 2);
    for (int i = 0; i < length; ++i) shard.bases.push_back(key.at(i).below(5));
    shard.tracks.runs.insert(
        shard.tracks.runs.end(),
        {{0, length, 0, static_cast<float>(id)}, run("track", 1, 1.5F), run("track", 2, -2)});
    for (int label = 0; label < 2; ++label) {
      shard.labels.push_back(id % 5 == 0);
      if (id % 5 == 0) shard.sites.runs.push_back(run("site", label, 1));
    }
    if (id % 5 == 1) shard.masked.runs.push_back(run("mask", 0, 1));
    for (RunLists* lists : {&shard.tracks, &shard.sites, &shard.masked}) lists->finish_window();
  }
  return shard;
}

}  // namespace locusfit
