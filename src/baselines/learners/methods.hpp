#pragma once

#include <cmath>

#include <fmt/core.h>

#include "baselines/learner.hpp"

namespace locusfit {

/// Logistic regression. Ridge penalises the features as they are, and ElasticNet standardised.
std::unique_ptr<Learner> make_logistic(Method method, const Matrix& features);
std::unique_ptr<Learner> make_trees(Method method, const Matrix& features);
std::unique_ptr<Learner> make_neighbours(const Matrix& features);
std::unique_ptr<Learner> make_dense(const Matrix& features);
std::unique_ptr<Learner> make_gapped_svm(const Matrix& bases, int threads);

/// "name=value" for each of the values.
template <typename Values>
std::vector<std::string> name_settings(std::string_view name, const Values& values) {
  std::vector<std::string> settings;
  settings.reserve(values.size());
  for (const auto value : values) settings.push_back(fmt::format("{}={}", name, value));
  return settings;
}

/// For methods whose score is a share of votes, which can be none or all.
inline float logit_of_share(float share) { return std::log((share + 1e-4F) / (1 - share + 1e-4F)); }

}  // namespace locusfit
