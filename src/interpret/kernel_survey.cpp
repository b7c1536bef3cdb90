#include "interpret/kernel_survey.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "interpret/probe.hpp"

namespace locusfit {
namespace {

/// What one kernel does in one window.
struct Response {
  float highest = 0;  // Activation by the bases alone, after the ReLU.
  int start = 0;      // Of that match, on its strand.
  bool reversed = false;
  float importance = 0;
};

bool has_kernels(const SavedModel& model) {
  return model.schema.has_sequence && model.spec.layers.front().kind == LayerKind::Conv;
}

void find_best_matches(const Stage& stage, std::span<const float> values, bool reversed,
                       std::span<Response> kernels) {
  for (int step = 0; step < stage.raw.steps; ++step) {
    const int start = step * stage.taps.stride - stage.taps.padding;
    if (start < 0 || start + stage.taps.length > stage.input.steps) continue;
    const float* value = &values[static_cast<std::size_t>(step) * stage.raw.channels];
    for (Response& kernel : kernels) {
      if (*value > kernel.highest) kernel = {*value, start, reversed, kernel.importance};
      ++value;
    }
  }
}

/// A ReLU passes a value as it passes a gradient, so the product is the same on either side of it.
void add_importance(std::span<const float> values, std::span<const float> gradient,
                    std::size_t channels, std::span<Response> kernels) {
  for (std::size_t row = 0; row < values.size(); row += channels) {
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      kernels[i].importance += values[row + i] * gradient[row + i];
    }
  }
}

std::vector<Response> respond(NetworkProbe& probe, const Shard& shard, std::size_t row,
                              std::size_t label) {
  Engine& engine = probe.engine();
  const Stage& stage = probe.first_stage();
  const int positions = engine.plan().per_window() ? 1 : stage.input.steps;
  const Run whole{0, stage.input.steps};
  const std::vector<float> focus =
      focus_weights(shard.sites[row].empty() ? std::span(&whole, 1) : shard.sites[row], positions);
  std::vector<Response> kernels(stage.width);
  for (int strand = 0; strand < probe.strands(); ++strand) {
    Batch batch = probe.input(shard, row, strand == 1);
    std::vector<float> values = engine.first_layer(batch);
    const std::vector<float> weights = probe.logit_weights(focus, label, strand == 1);
    add_importance(values, engine.probe(values, weights).gradient, stage.raw.channels, kernels);
    if (stage.track_width > 0 && stage.track_first < stage.width) {  // Tracks feed the kernels too.
      batch.tracks = {.offsets = {0, 0}};
      values = engine.first_layer(batch);
    }
    find_best_matches(stage, values, strand == 1, kernels);
  }
  return kernels;
}

void count_site(std::span<const Base> window, const Response& match, Motif& motif) {
  for (int i = match.start; Column& column : motif.columns) {
    const Base base = match.reversed ? complement(window.rbegin()[i]) : window[i];
    if (base != unknown_base) ++column[base];
    ++i;
  }
  ++motif.sites;
}

KernelMotif summarise_kernel(const std::vector<std::vector<Response>>& responses,
                             const Shard& shard, std::size_t kernel, int length) {
  KernelMotif result;
  std::array<double, 2> counts{};  // Of the negatives and the positives.
  std::array<double, 2> sums{};
  std::array<double, 2> gradients{};
  float best = 0;
  for (std::size_t row = 0; row < shard.size(); ++row) {
    const Response& response = responses[row][kernel];
    sums[shard.labels[row]] += response.highest;
    ++counts[shard.labels[row]];
    gradients[shard.labels[row]] += response.importance;
    if (shard.labels[row] > 0) best = std::max(best, response.highest);
  }
  result.gradient_in_positives = gradients[1] / counts[1];
  result.gradient_importance =
      result.gradient_in_positives - gradients[0] / std::max(counts[0], 1.0);
  result.activation_ratio = sums[1] / counts[1] / (sums[0] / counts[0]);
  result.motif.columns.resize(length);
  for (std::size_t row = 0; row < shard.size(); ++row) {
    if (shard.labels[row] > 0 && responses[row][kernel].highest > best / 2) {
      count_site(shard.stored_bases(row), responses[row][kernel], result.motif);
    }
  }
  for (Column& column : result.motif.columns) column = normalised(column);
  return result;
}

}  // namespace

std::vector<KernelMotif> survey_kernels(const Ensemble& model, const Windows& windows,
                                        std::size_t label, ThreadPool& pool) {
  const Shard& shard = windows.shard;
  const auto members = std::ssize(model.members);
  const auto surveyed = std::ranges::count_if(model.members, has_kernels);
  if (surveyed == 0) {
    throw Error("the model has no kernels that read bases, and so no motifs",
                "see what it reads with `locusfit explain`");
  }
  if (surveyed < members) {
    log_info("{} of the {} networks have no kernels that read bases", members - surveyed, members);
  }
  ProgressBar progress("surveying kernels", "windows", std::ssize(shard) * surveyed);
  std::vector<KernelMotif> kernels;
  for (int number = 0; const SavedModel& member : model.members) {
    ++number;
    if (!has_kernels(member)) continue;
    std::vector<std::vector<Response>> responses(shard.size());
    probe_windows(member, windows.schema, shard.size(), pool, progress,
                  [&](NetworkProbe& probe, std::size_t row) {
                    responses[row] = respond(probe, shard, row, label);
                  });
    for (std::size_t index = 0; index < responses[0].size(); ++index) {
      KernelMotif& kernel = kernels.emplace_back(
          summarise_kernel(responses, shard, index, member.spec.layers[0].length));
      kernel.gradient_in_positives /= static_cast<double>(members);
      kernel.gradient_importance /= static_cast<double>(members);
      kernel.motif.id = (members > 1 ? fmt::format("member{}_", number) : "") +
                        fmt::format("kernel_{}", index + 1);
      kernel.motif.name = consensus(kernel.motif);
    }
  }
  return kernels;
}

}  // namespace locusfit
