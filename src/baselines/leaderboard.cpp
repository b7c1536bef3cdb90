#include "baselines/leaderboard.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/tsv.hpp"

namespace locusfit {
namespace {

double mean_of_defined(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// One model over all the sets, whose windows are numbered on from set to set.
struct Entrant {
  RankedModel ranked;
  Contender scores;
  std::vector<double> tuned_aucs;
  std::uint32_t windows = 0;

  void add(const ScoredModel& model) {
    const auto& [tables, thresholds] = model.scores;
    ranked.name = model.name;
    ranked.aucs.push_back(measure(tables, thresholds).auc);
    std::ranges::copy(model.settings, std::back_inserter(ranked.settings));
    std::ranges::copy(model.tuned_aucs, std::back_inserter(tuned_aucs));
    ranked.tuned_auc = mean_of_defined(tuned_aucs);
    std::ranges::copy(thresholds, std::back_inserter(scores.thresholds));
    for (const ScoreTable& table : tables) {
      for (Tally& tally : scores.tables.emplace_back(table)) tally.block += windows;
    }
    windows += tables.front().size();
  }
};

Json estimate_to_json(const Estimate& estimate) {
  Json json;
  Json intervals;
  for (const auto& [name, field] : metric_fields) {
    json[name] = estimate.value.*field;
    intervals[name] = {estimate.low.*field, estimate.high.*field};
  }
  json["intervals"] = intervals;
  return json;
}

std::string number(double value, const char* format = "{:.6g}") {
  return std::isnan(value) ? "" : fmt::format(fmt::runtime(format), value);
}

std::string results_table(const Leaderboard& board) {
  std::vector<std::string> cells = {"model", "settings", "tuned_auc"};
  for (const char* prefix : {"", "lead_"}) {
    for (const MetricField& field : metric_fields) {
      for (const char* end : {"", "_low", "_high"}) {
        cells.push_back(fmt::format("{}{}{}", prefix, field.name, end));
      }
    }
  }
  std::string text = tsv_line(cells);
  for (const RankedModel& model : board.models) {
    cells = {model.name, fmt::format("{}", fmt::join(model.settings, "; ")),
             number(model.tuned_auc)};
    for (const auto& [value, low, high] : {model.comparison.own, model.comparison.lead}) {
      for (const MetricField& field : metric_fields) {
        for (const Metrics& end : {value, low, high}) cells.push_back(number(end.*field.value));
      }
    }
    text += tsv_line(cells);
  }
  return text;
}

}  // namespace

Leaderboard rank_baselines(std::span<const BaselineSet> sets, std::span<const Contender> networks,
                           ThreadPool& pool) {
  std::vector<Entrant> entrants(sets.front().models.size());
  for (const BaselineSet& set : sets) {
    for (std::size_t i = 0; i < entrants.size(); ++i) entrants[i].add(set.models.at(i));
  }
  std::ranges::sort(entrants, {}, [](const Entrant& entrant) {
    return std::pair(-std::fmax(entrant.ranked.tuned_auc, 0), entrant.ranked.name);
  });
  if (!networks.empty()) entrants.emplace(entrants.begin());
  for (const Contender& network : networks) entrants.front().add({"network", network});

  Leaderboard board{sets.front().split, entrants.front().windows};
  std::vector<Contender> contenders;
  for (Entrant& entrant : entrants) {
    board.models.push_back(std::move(entrant.ranked));
    contenders.push_back(std::move(entrant.scores));
  }
  for (std::size_t i = 0; const Comparison& comparison : compare(contenders, 0, pool)) {
    board.models[i++].comparison = comparison;
  }
  return board;
}

Json leaderboard_to_json(const Leaderboard& board) {
  Json models = Json::object();
  for (const RankedModel& model : board.models) {
    Json& entry = models[model.name] = estimate_to_json(model.comparison.own);
    entry["aucs"] = model.aucs;
    entry["settings"] = model.settings;
    entry["tuned_auc"] = model.tuned_auc;
    entry["lead"] = estimate_to_json(model.comparison.lead);
  }
  return {{"format", baseline_format},
          {"version", baseline_format_version},
          {"split", split_name(board.split)},
          {"samples", board.windows},
          {"reference", board.models.front().name},
          {"models", models}};
}

std::string leaderboard_to_text(const Leaderboard& board) {
  constexpr const char* row = "{:<17}{:>6}  {:<23}{:<10}{:<27}{}";
  const RankedModel& reference = board.models.front();
  const bool has_folds = reference.aucs.size() > 1;
  std::string text =
      fmt::format("{} {} windows (with 95% intervals)\n", board.windows, split_name(board.split));
  text += fmt::format(row, "model", "tuned", "auc", "accuracy", "lead of " + reference.name,
                      has_folds ? "auc on each data set" : "settings");
  for (const RankedModel& model : board.models) {
    const auto& [own, lead] = model.comparison;
    const auto auc = [](const char* format, const Estimate& estimate) {
      return fmt::format(fmt::runtime(format), estimate.value.auc, estimate.low.auc,
                         estimate.high.auc);
    };
    text += '\n' +
            fmt::format(row, model.name, number(model.tuned_auc, "{:.3f}"),
                        auc("{:.3f} ({:.3f} to {:.3f})", own), number(own.value.accuracy, "{:.3f}"),
                        &model == &reference ? "" : auc("{:+.3f} ({:+.3f} to {:+.3f})", lead),
                        has_folds ? fmt::format("{:.3f}", fmt::join(model.aucs, " "))
                                  : fmt::format("{}", fmt::join(model.settings, "; ")));
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return text + '\n';
}

void save_leaderboard(ResultFolder& folder, const Leaderboard& board) {
  folder.write("results.tsv", results_table(board));
  folder.publish(leaderboard_to_json(board));
}

}  // namespace locusfit
