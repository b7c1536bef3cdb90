#include "interpret/windows.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/suggest.hpp"
#include "genome/text_file.hpp"

namespace locusfit {
namespace {

/// Takes `wanted` of `left` items as they go by, each set as likely as any other.
struct Draw {
  std::size_t wanted;
  std::size_t left = 0;

  bool takes(RandomKey key) {
    if (left == 0) return false;
    const bool taken = key.below(left--) < wanted;
    if (taken) --wanted;
    return taken;
  }
};

void copy_unshifted(const Schema& schema, const Shard& from, std::size_t row,
                    std::optional<std::size_t> label, Shard& to) {
  to.names.push_back(from.names[row]);
  to.chromosomes.push_back(from.chromosomes[row]);
  to.starts.push_back(from.starts[row]);
  if (schema.has_sequence) {
    const auto bases = from.stored_bases(row).subspan(schema.flank, schema.window);
    to.bases.insert(to.bases.end(), bases.begin(), bases.end());
  }
  for (RunLists Shard::* lists : {&Shard::tracks, &Shard::sites, &Shard::masked}) {
    for (Run run : (from.*lists)[row]) {
      run.start = std::max(run.start - schema.flank, 0);
      run.end = std::min(run.end - schema.flank, schema.window);
      const bool other_label =
          lists == &Shard::sites && label && run.channel != static_cast<int>(*label);
      if (run.start < run.end && !other_label) (to.*lists).runs.push_back(run);
    }
    (to.*lists).finish_window();
  }
}

}  // namespace

std::size_t find_label(const Schema& model, const std::string& name) {
  const std::vector<std::string>& labels = model.labels;
  if (name.empty() && labels.size() == 1) return 0;
  const auto found = std::ranges::find(labels, name);
  if (found != labels.end()) return found - labels.begin();
  const std::string fix = "give --label one of " + list_some(labels, 10);
  if (name.empty()) throw UsageError(fmt::format("the model has {} labels", labels.size()), fix);
  throw UsageError("the model has no label " + excerpt(name), did_you_mean(name, labels, fix));
}

std::size_t label_in_data(const Schema& model, std::size_t label, const Schema& data) {
  if (model.labels.size() * data.labels.size() == 1) return 0;
  const auto found = std::ranges::find(data.labels, model.labels[label]);
  if (found != data.labels.end()) return found - data.labels.begin();
  throw Error("the data has no label " + excerpt(model.labels[label]),
              "prepare it from label files of the model's names");
}

std::vector<std::string> track_names(const Schema& schema) {
  std::vector<std::string> names(schema.tracks.size());
  std::ranges::transform(schema.tracks, names.begin(), &TrackInfo::name);
  return names;
}

std::vector<int> track_places(const Schema& of, const Schema& in) {
  std::map<std::string_view, int> by_name;
  for (int place = 0; const TrackInfo& track : in.tracks) by_name[track.name] = place++;
  std::vector<int> places(of.tracks.size());
  std::ranges::transform(of.tracks, places.begin(), [&](const TrackInfo& track) {
    return by_name.try_emplace(track.name, -1).first->second;
  });
  return places;
}

std::vector<Split> parse_splits(const std::string& name) {
  if (name == "all") return {all_splits.begin(), all_splits.end()};
  return {parse_split(name)};
}

Windows draw_windows(const Dataset& data, const WindowChoice& choice) {
  Draw positives{choice.positives};
  Draw negatives{choice.negatives};
  for (const Split split : choice.splits) {
    const SplitInfo& info = data.manifest()[split];
    const auto count = choice.label ? info.label_positives.at(*choice.label) : info.positives();
    positives.left += count;
    negatives.left += info.samples() - count;
  }
  if (positives.left == 0) {
    throw InputError(data.folder(), "has no positive window in that split", "choose another");
  }
  Windows windows{data.schema()};
  windows.schema.flank = 0;
  for (std::size_t seen = 0; const Split split : choice.splits) {
    for (std::size_t index = 0; index < data.manifest()[split].shards.size(); ++index) {
      const Shard shard = data.read(split, index);
      for (std::size_t row = 0; row < shard.size(); ++row) {
        const bool positive =
            choice.label ? shard.labels_of(row)[*choice.label] > 0 : shard.is_positive(row);
        if (!(positive ? positives : negatives).takes(RandomKey(1).at(seen++))) continue;
        copy_unshifted(data.schema(), shard, row, choice.label, windows.shard);
        if (choice.label) {
          windows.shard.labels.push_back(positive ? 1 : 0);
        } else {
          std::ranges::copy(shard.labels_of(row), std::back_inserter(windows.shard.labels));
        }
      }
    }
  }
  return windows;
}

void copy_window(const Shard& from, std::size_t row, Shard& to) {
  to.names.emplace_back();
  const auto bases = from.stored_bases(row);
  to.bases.insert(to.bases.end(), bases.begin(), bases.end());
  for (RunLists Shard::* lists : {&Shard::tracks, &Shard::masked}) {
    if (!(from.*lists).runs.empty()) {
      const auto runs = (from.*lists)[row];
      (to.*lists).runs.insert((to.*lists).runs.end(), runs.begin(), runs.end());
    }
    (to.*lists).finish_window();
  }
}

void blank_last_window(Shard& shard, Run stretch) {
  const auto last = shard.tracks[shard.size() - 1];
  const std::vector<Run> before(last.begin(), last.end());
  std::vector<Run>& runs = shard.tracks.runs;
  runs.resize(runs.size() - before.size());
  for (const Run& run : before) {
    const int start = run.channel == stretch.channel ? std::min(run.end, stretch.start) : run.end;
    const int end = run.channel == stretch.channel ? std::max(run.start, stretch.end) : run.end;
    if (run.start < start) runs.push_back({run.start, start, run.channel, run.value});
    if (end < run.end) runs.push_back({end, run.end, run.channel, run.value});
  }
  shard.tracks.offsets.back() = runs.size();
}

std::vector<float> focus_weights(std::span<const Run> focus, int positions) {
  if (positions == 1) return {1};
  std::vector<float> weights(positions);
  for (const Run& run : focus) std::fill(&weights[run.start], &weights[run.end - 1] + 1, 1.0F);
  const float total = std::max(std::accumulate(weights.begin(), weights.end(), 0.0F), 1.0F);
  for (float& weight : weights) weight /= total;
  return weights;
}

float focused_score(std::span<const float> scores, std::span<const float> weights,
                    std::size_t label) {
  const std::size_t labels = scores.size() / weights.size();
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * scores[i * labels + label];
  return static_cast<float>(sum);
}

}  // namespace locusfit
