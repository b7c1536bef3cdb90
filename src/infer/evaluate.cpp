#include "infer/evaluate.hpp"

#include <algorithm>
#include <limits>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "engine/logistic.hpp"
#include "infer/call_scorer.hpp"
#include "infer/ensemble_scorer.hpp"

namespace locusfit {
namespace {

using Json = nlohmann::ordered_json;

Evaluation evaluate(Scorer& scorer, const Thresholds& thresholds, const Dataset& data, Split split,
                    int threads, const World& world) {
  const ShardSet shards(data, split, 0);
  if (shards.samples() == 0) {
    throw InputError(data.folder(), fmt::format("has no {} windows", split_name(split)),
                     "choose another --split");
  }
  Evaluation result{
      .split = split, .labels = data.schema().labels, .scores = score_split(scorer, shards, world)};
  const SplitScores& scores = result.scores;
  ThreadPool pool(threads);
  result.windows = assess(scores.windows, thresholds.window, pool);
  if (!scores.bases.empty()) result.bases = assess(scores.bases, thresholds.base, pool);
  return result;
}

double shown_threshold(const Evaluation& evaluation, const LabelAssessment& label) {
  return evaluation.scores_are_logits ? probability(label.threshold) : label.threshold;
}

Json assessment_to_json(const Evaluation& evaluation, const Assessment& assessment) {
  Json json = {{"samples", assessment.samples}};
  Json intervals;
  for (const auto& [name, value] : metric_fields) {
    json[name] = assessment.metrics.*value;
    intervals[name] = {assessment.low.*value, assessment.high.*value};
  }
  json["intervals"] = intervals;
  for (std::size_t i = 0; i < chance_levels.size(); ++i) {
    json["random_auc"][fmt::format("{}", chance_levels[i])] = assessment.chance_auc[i];
  }
  for (std::size_t index = 0; const LabelAssessment& label : assessment.labels) {
    Json& entry = json["labels"][evaluation.labels[index++]];
    entry = {{"positives", label.positives}, {"threshold", shown_threshold(evaluation, label)}};
    for (const auto& [name, value] : metric_fields) entry[name] = label.metrics.*value;
  }
  return json;
}

std::string assessment_to_text(const Evaluation& evaluation, const Assessment& assessment,
                               std::string_view unit) {
  std::string text = fmt::format("{} {} {} (with 95% intervals)\n", assessment.samples,
                                 split_name(evaluation.split), unit);
  for (const auto& [name, value] : metric_fields) {
    text += fmt::format("  {:<18}{:7.4f}  {:.4f} to {:.4f}\n", name, assessment.metrics.*value,
                        assessment.low.*value, assessment.high.*value);
  }
  text += fmt::format("  {:<18}{:7.4f}  {:.4f} to {:.4f}\n", "auc by chance", 0.5,
                      assessment.chance_auc.front(), assessment.chance_auc.back());
  for (std::size_t index = 0; const LabelAssessment& label : assessment.labels) {
    text += fmt::format("  {}: {} positives, threshold {:.4g}, auc {:.4f}, f1 {:.4f}\n",
                        evaluation.labels[index++], label.positives,
                        shown_threshold(evaluation, label), label.metrics.auc, label.metrics.f1);
  }
  return text;
}

}  // namespace

void require_labels(const Schema& model, const Dataset& data) {
  const auto& labels = data.schema().labels;
  if (labels != model.labels && labels.size() * model.labels.size() > 1) {
    throw InputError(data.folder(),
                     fmt::format("has the labels {}, but the model predicts {}",
                                 fmt::join(labels, ", "), fmt::join(model.labels, ", ")),
                     "prepare it from label files of the model's names, in that order");
  }
}

Evaluation evaluate_model(const Ensemble& model, const Dataset& data, Split split,
                          const ComputeSettings& compute, const World& world) {
  require_labels(model.schema, data);
  const EngineOptions options = resolve(compute, world);
  EnsembleScorer scorer(model, data.schema(), options);
  return evaluate(scorer, model.thresholds, data, split, options.threads, world);
}

Evaluation evaluate_calls(const fs::path& calls, const Dataset& data, Split split, int threads,
                          const World& world) {
  ThreadPool pool(1);
  CallScorer scorer(calls, data, pool);
  Thresholds thresholds =
      best_thresholds(score_split(scorer, ShardSet(data, Split::Valid, 0), world));
  // A threshold of 0 would call what the tool left out, as where it has no validation calls.
  for (auto* values : {&thresholds.window, &thresholds.base}) {
    std::ranges::replace(*values, 0.0F, std::numeric_limits<float>::min());
  }
  Evaluation result = evaluate(scorer, thresholds, data, split, world.threads(threads), world);
  result.scores_are_logits = false;
  return result;
}

Json evaluation_to_json(const Evaluation& evaluation) {
  Json json = {{"split", split_name(evaluation.split)}};
  json.update(assessment_to_json(evaluation, evaluation.windows));
  if (evaluation.bases) json["per_base"] = assessment_to_json(evaluation, *evaluation.bases);
  return json;
}

std::string evaluation_to_text(const Evaluation& evaluation) {
  std::string text = assessment_to_text(evaluation, evaluation.windows, "windows");
  if (evaluation.bases) text += '\n' + assessment_to_text(evaluation, *evaluation.bases, "bases");
  return text;
}

}  // namespace locusfit
