#include "interpret/explain.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/suggest.hpp"
#include "core/tsv.hpp"
#include "engine/logistic.hpp"
#include "genome/score_writer.hpp"
#include "genome/text_file.hpp"
#include "infer/ensemble_scorer.hpp"
#include "interpret/attribution.hpp"
#include "interpret/explain_windows.hpp"
#include "motifs/logo.hpp"
#include "store/result_folder.hpp"

namespace locusfit {
namespace {

constexpr int logo_bases = 1'000;

std::string figure(double value) { return fmt::format("{:.6g}", value); }

std::vector<std::size_t> find_tracks_in(const Schema& model,
                                        const std::vector<std::string>& names) {
  const std::vector<std::string> known = track_names(model);
  std::vector<std::size_t> tracks;
  for (const std::string& name : names) {
    const std::size_t track = std::ranges::find(known, name) - known.begin();
    if (track == known.size()) {
      throw UsageError("the model has no track " + excerpt(name),
                       did_you_mean(name, known, "give its file's name without the extensions"));
    }
    if (std::ranges::count(tracks, track) == 0) tracks.push_back(track);
  }
  return tracks;
}

/// Returns each window's logit. A window of a per-base model that has no focus gets its base with
/// the highest score.
std::vector<float> focus_and_score(Scorer& scorer, Shard& shard, std::size_t label) {
  const int positions = scorer.positions();
  std::vector<float> logits;
  RunLists foci;
  while (logits.size() < shard.size()) {
    const Range rows{logits.size(), std::min(logits.size() + scorer.batch_size(), shard.size())};
    const std::vector<float> all = scorer.score(shard, rows);
    const std::size_t each = all.size() / rows.size();
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      const auto scores = std::span(all).subspan((row - rows.begin) * each, each);
      std::ranges::copy(shard.sites[row], std::back_inserter(foci.runs));
      if (shard.sites[row].empty()) {
        const auto score = [&](int base) { return scores[base * (each / positions) + label]; };
        int best = 0;
        for (int base = 1; base < positions; ++base) best = score(base) > score(best) ? base : best;
        foci.runs.push_back({best, best + 1});
      }
      foci.finish_window();
      logits.push_back(focused_score(scores, focus_weights(foci[row], positions), label));
    }
  }
  shard.sites = std::move(foci);
  return logits;
}

/// Overlapping windows give their mean. `scores` is [windows, window].
void write_bigwig(const fs::path& path, const PlacedWindows& windows,
                  std::span<const float> scores) {
  const Shard& shard = windows.shard;
  const std::size_t length = windows.schema.window;
  std::vector<std::size_t> order(shard.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t row) { return shard.chromosomes[row] < 0; });
  std::ranges::sort(order, {}, [&](std::size_t row) {
    return std::tuple(shard.chromosomes[row], shard.starts[row], row);
  });
  const auto writer = ScoreWriter::create(path, windows.chromosomes, 0);
  std::deque<std::pair<double, int>> open;  // Sums and counts, from `next` on.
  Interval next;
  const auto flush = [&](std::int64_t end) {
    for (; !open.empty() && next.start < end; open.pop_front(), ++next.start) {
      next.end = next.start + 1;
      next.value = static_cast<float>(open.front().first / open.front().second);
      if (next.start >= 0 && next.end <= windows.chromosomes.length(next.chromosome))
        writer->add(next);
    }
  };
  constexpr std::int64_t all = std::numeric_limits<std::int64_t>::max();
  for (const std::size_t row : order) {
    flush(shard.chromosomes[row] == next.chromosome ? shard.starts[row] : all);
    next = {shard.chromosomes[row], shard.starts[row]};
    open.resize(length);
    for (std::size_t i = 0; i < length; ++i) {
      open[i].first += scores[row * length + i];
      ++open[i].second;
    }
  }
  flush(all);
  writer->publish();
}

/// Writes what was found for the windows.
class ExplanationWriter {
 public:
  ExplanationWriter(const AttributionTask& task, const PlacedWindows& windows,
                    std::vector<float> logits, std::vector<Attribution> found, ResultFolder& folder)
      : task_(task),
        windows_(windows),
        shard_(windows.shard),
        length_(windows.schema.window),
        logits_(std::move(logits)),
        found_(std::move(found)),
        folder_(folder),
        arrays_(folder.stage("attributions.h5")),
        totals_(shard_.size()) {
    arrays_.write_texts("names", shard_.names);
    arrays_.write("logits", logits_);
  }

  void write_bases(bool mutagenesis, int logos) {
    std::vector<float> hypothetical;
    std::vector<std::uint8_t> one_hot;
    std::vector<float> effects;
    std::vector<float> own;  // The scores of the bases that are there.
    for (std::size_t row = 0; row < shard_.size(); ++row) {
      const auto bases = shard_.stored_bases(row);
      for (std::size_t i = 0; const auto& scores : std::exchange(found_[row].bases, {})) {
        const Base present = bases[i++];
        own.push_back(present == unknown_base ? 0 : scores[present]);
        totals_[row].bases += own.back();
        for (Base base = 0; base < 4; ++base) {
          hypothetical.push_back(scores[base]);
          one_hot.push_back(base == present ? 1 : 0);
          if (mutagenesis) effects.push_back(scores[base] - own.back());
        }
      }
    }
    arrays_.write("input_seqs", one_hot, std::vector<std::size_t>{length_, 4});
    arrays_.write("hyp_scores", hypothetical, std::vector<std::size_t>{length_, 4});
    if (mutagenesis)
      arrays_.write("mutation_effects", effects, std::vector<std::size_t>{length_, 4});
    arrays_.write("base_scores", own, length_);
    write_along_genome("bases.bw", own);
    write_logos(own, logos);
  }

  /// Returns the tracks' mean scores, the largest in size first.
  Json write_tracks() {
    const std::vector<std::string> names = track_names(task_.model.schema);
    std::vector<float> scores;
    std::vector<double> means(names.size());
    std::vector<double> sizes(names.size());
    for (std::size_t row = 0; row < shard_.size(); ++row) {
      for (std::size_t track = 0; const float score : found_[row].tracks) {
        scores.push_back(score);
        totals_[row].tracks += score;
        means[track] += score / static_cast<double>(shard_.size());
        sizes[track++] += std::abs(score) / static_cast<double>(shard_.size());
      }
    }
    arrays_.write_texts("track_names", names);
    arrays_.write("track_scores", scores, names.size());
    write_profiles(names);

    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(-sizes[i], i); });
    std::string table = "track\tmean\tmean_absolute\n";
    Json entries = Json::array();
    for (const std::size_t i : order) {
      table += tsv_line({names[i], figure(means[i]), figure(sizes[i])});
      entries.push_back({{"track", names[i]}, {"mean", means[i]}, {"mean_absolute", sizes[i]}});
    }
    folder_.write("tracks.tsv", table);
    return entries;
  }

  /// The last call. Returns the share of the logits' distances from their baselines that the
  /// integrated gradients miss.
  double finish(bool mutagenesis) {
    std::string table = "name\tchromosome\tstart\tend\tscore\tlogit\tbases\ttracks\tbaseline\n";
    double missed = 0;
    double explained = 1e-12;
    for (std::size_t row = 0; row < shard_.size(); ++row) {
      const int chromosome = shard_.chromosomes[row];
      const std::int64_t start = shard_.starts[row];
      const auto [bases, tracks] = totals_[row];
      const float baseline = found_[row].baseline;
      const bool placed = chromosome >= 0;
      table += tsv_line({shard_.names[row], placed ? windows_.chromosomes.name(chromosome) : "NA",
                         placed ? std::to_string(start) : "NA",
                         placed ? std::to_string(start + windows_.schema.window) : "NA",
                         figure(probability(logits_[row])), figure(logits_[row]), figure(bases),
                         figure(tracks), mutagenesis ? "NA" : figure(baseline)});
      missed += std::abs(logits_[row] - baseline - bases - tracks);
      explained += std::abs(logits_[row] - baseline);
    }
    folder_.write("windows.tsv", table);
    arrays_.publish();
    return missed / explained;
  }

 private:
  void write_along_genome(const std::string& name, std::span<const float> scores) {
    if (std::ranges::max(shard_.chromosomes) >= 0)
      write_bigwig(folder_.stage(name), windows_, scores);
  }

  void write_profiles(const std::vector<std::string>& names) {
    for (std::size_t index = 0; index <= task_.profiled.size(); ++index) {
      std::vector<float> profiles;
      for (const Attribution& one : found_) {
        std::ranges::copy(std::span(one.profiles).subspan(index * length_, length_),
                          std::back_inserter(profiles));
      }
      const std::string name =
          index == 0
              ? "tracks"
              : fmt::format("track_{}_{}", index, file_name_part(names[task_.profiled[index - 1]]));
      arrays_.write(name + "_profile", profiles, length_);
      write_along_genome(name + ".bw", profiles);
    }
  }

  /// Of the windows that score highest, each around its most telling base.
  void write_logos(std::span<const float> own, int count) {
    std::vector<std::size_t> order(shard_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t row) { return std::pair(-logits_[row], row); });
    order.resize(std::min<std::size_t>(order.size(), count));
    const std::ptrdiff_t shown = std::min(windows_.schema.window, logo_bases);
    for (int rank = 0; const std::size_t row : order) {
      const auto scores = own.subspan(row * length_, length_);
      const auto peak = std::ranges::max_element(scores, {}, [](float x) { return std::abs(x); });
      const auto first = std::clamp<std::ptrdiff_t>(peak - scores.begin() - shown / 2, 0,
                                                    std::ssize(scores) - shown);
      const std::string& name = shard_.names[row];
      folder_.write(
          fmt::format("logos/{:03}_{}.svg", ++rank, file_name_part(name)),
          score_logo(fmt::format("{}, score {:.3f}", name, probability(logits_[row])),
                     shard_.stored_bases(row).subspan(first, shown), scores.subspan(first, shown),
                     (shard_.chromosomes[row] < 0 ? 0 : shard_.starts[row]) + first + 1));
    }
  }

  struct Totals {
    double bases = 0;
    double tracks = 0;
  };

  const AttributionTask& task_;
  const PlacedWindows& windows_;
  const Shard& shard_;
  std::size_t length_;
  std::vector<float> logits_;
  std::vector<Attribution> found_;
  ResultFolder& folder_;
  Hdf5Writer arrays_;
  std::vector<Totals> totals_;
};

}  // namespace

Json explain(const Ensemble& model, const Explanation& request) {
  const std::size_t label = find_label(model.schema, request.label);
  const std::vector<std::size_t> profiled = find_tracks_in(model.schema, request.profiled);
  const ExplainedInput& input = request.input;
  std::vector<fs::path> inputs(input.sources.tracks.begin(), input.sources.tracks.end());
  inputs.insert(inputs.end(), {input.sequences, input.regions});
  ResultFolder folder(request.output, "locusfit-explanation", inputs);
  const EngineOptions options = resolve(request.compute, World());
  PlacedWindows windows = read_explained_windows(model.schema, label, input, options.threads);

  EnsembleScorer scorer(model, windows.schema, options);
  std::vector<float> logits = focus_and_score(scorer, windows.shard, label);
  const AttributionTask task{model, windows, label, profiled};
  ThreadPool pool(options.threads);
  ExplanationWriter writer(task, windows, std::move(logits),
                           request.mutagenesis ? mutate(task, request.span, scorer)
                                               : integrate_gradients(task, request.steps, pool),
                           folder);

  Json summary = {{"label", model.schema.labels[label]},
                  {"method", request.mutagenesis ? "mutagenesis" : "gradients"},
                  {"windows", windows.shard.size()}};
  if (model.schema.has_sequence) writer.write_bases(request.mutagenesis, request.logos);
  if (!model.schema.tracks.empty()) summary["tracks"] = writer.write_tracks();
  const double missed = writer.finish(request.mutagenesis);
  if (!request.mutagenesis) summary["unexplained"] = missed;
  const auto unplaced = std::ranges::count(windows.shard.chromosomes, -1);
  if (unplaced > 0) {
    log_info("{} windows are not named as chr2R:100-1100, and so are in no bigWig", unplaced);
  }
  return folder.publish(summary);
}

}  // namespace locusfit
