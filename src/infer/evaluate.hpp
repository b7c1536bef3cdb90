#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "infer/compute.hpp"
#include "infer/split_scores.hpp"
#include "metrics/assessment.hpp"
#include "store/model_file.hpp"

namespace locusfit {

struct Evaluation {
  Split split = Split::Test;
  std::vector<std::string> labels;
  bool scores_are_logits = true;
  SplitScores scores;
  Assessment windows;
  std::optional<Assessment> bases;
};

/// Refuses data whose labels are not those of the model. A single label may have any name.
void require_labels(const Schema& model, const Dataset& data);

/// Calls are made at the model's own thresholds. Collective.
Evaluation evaluate_model(const Ensemble& model, const Dataset& data, Split split,
                          const ComputeSettings& compute, const World& world);

/// Scores another tool's BED, bedGraph or bigWig file, at the thresholds that suit it best on the
/// validation split. Collective.
Evaluation evaluate_calls(const fs::path& calls, const Dataset& data, Split split, int threads,
                          const World& world);

nlohmann::ordered_json evaluation_to_json(const Evaluation& evaluation);

/// The same as a table for people.
std::string evaluation_to_text(const Evaluation& evaluation);

}  // namespace locusfit
