#include "data/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

#include <fmt/core.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

std::vector<int> match_tracks(const Schema& model, const Schema& data) {
  std::unordered_map<std::string_view, std::size_t> stored;
  for (std::size_t i = 0; i < data.tracks.size(); ++i) stored[data.tracks[i].name] = i;
  std::vector<int> channels(data.tracks.size(), -1);
  std::vector<std::string_view> missing;
  for (int channel = 0; const TrackInfo& track : model.tracks) {
    const auto found = stored.find(track.name);
    if (found == stored.end()) missing.emplace_back(track.name);
    if (found != stored.end()) channels[found->second] = channel;
    ++channel;
  }
  if (!missing.empty()) {
    throw Error(fmt::format("{} of the model's {} tracks are missing, the first being '{}'",
                            missing.size(), model.tracks.size(), missing.front()),
                "give --tracks all the tracks that the model was trained on, under the same names");
  }
  return channels;
}

}  // namespace

Encoder::Encoder(const Plan& plan, const Schema& model, const Schema& data)
    : plan_(plan),
      window_(data.window),
      flank_(data.flank),
      per_base_(data.per_base),
      tracks_(model.tracks),
      channels_(match_tracks(model, data)) {
  if (data.window != model.window) {
    throw Error(fmt::format("the model reads {} bases, but the data's windows have {}",
                            model.window, data.window),
                "prepare the data with the model's window");
  }
  if (model.has_sequence && !data.has_sequence) {
    throw Error("the model reads sequence, but the data has none", "prepare it with --genome");
  }
}

void Encoder::add_input(Batch& batch, const View& view) const {
  ++batch.size;
  if (plan_.input().has_sequence) {
    const auto bases = view.shard.stored_bases(view.row).subspan(flank_ + view.shift, window_);
    batch.bases.insert(batch.bases.end(), bases.begin(), bases.end());
    if (view.reversed) reverse_complement(std::span(batch.bases).last(window_));
  }
  const auto kept = static_cast<float>(1 - view.track_dropout);
  const float power = plan_.spec().track_power;
  for_each_run(view.shard.tracks, view, [&](Run run) {
    const int channel = channels_[run.channel];
    if (channel < 0 || tracks_[channel].scale == 0) return;
    if (kept < 1 && view.dropped_tracks.at(channel).uniform() >= kept) return;
    run.value *= tracks_[channel].scale;
    if (power != 1) run.value = std::copysign(std::pow(std::abs(run.value), power), run.value);
    run.value /= kept;
    run.channel = view.reversed ? tracks_[channel].mate : channel;
    batch.tracks.runs.push_back(run);
  });
  batch.tracks.finish_window();
}

void Encoder::add_targets(Batch& batch, const View& view, float weight) const {
  batch.targets.resize(batch.targets.size() + plan_.logits_per_sample());
  if (!plan_.per_window()) return add_position_targets(batch, view, weight);
  const std::size_t labels = plan_.spec().labels;
  const auto targets = std::span(batch.targets).last(labels);
  if (per_base_) {  // A shift can move a site into the tile, or out of it.
    for_each_run(view.shard.sites, view, [&](Run site) { targets[site.channel] = 1; });
  } else {
    std::copy_n(&view.shard.labels[view.row * labels], labels, targets.begin());
  }
  batch.weights.push_back(weight);
}

/// An output's target is the mean label of the window's bases around it.
void Encoder::add_position_targets(Batch& batch, const View& view, float weight) const {
  const int outputs = plan_.outputs();
  const int stride = plan_.output_stride();
  const int reach = plan_.spec().target_width / 2;
  const auto first_output_from = [&](int base) {
    return std::clamp((base + stride - 1) / stride, 0, outputs);
  };
  const auto targets = std::span(batch.targets).last(plan_.logits_per_sample());
  for_each_run(view.shard.sites, view, [&](Run site) {
    const int last = first_output_from(site.end + reach);
    for (int output = first_output_from(site.start - reach); output < last; ++output) {
      const int start = std::max(output * stride - reach, 0);
      const int end = std::min(output * stride + reach + 1, window_);
      const int inside = std::min(end, site.end) - std::max(start, site.start);
      targets[static_cast<std::size_t>(output) * plan_.spec().labels + site.channel] +=
          static_cast<float>(inside) / static_cast<float>(end - start);
    }
  });

  batch.weights.resize(batch.weights.size() + outputs, weight / static_cast<float>(outputs));
  const auto weights = batch.weights.end() - outputs;
  const auto ignore = [&](Run run) {
    std::fill(weights + first_output_from(run.start), weights + first_output_from(run.end), 0.0F);
  };
  for_each_run(view.shard.masked, view, ignore);
  ignore({window_, outputs * stride});  // The last step can reach past the window.
}

}  // namespace locusfit
