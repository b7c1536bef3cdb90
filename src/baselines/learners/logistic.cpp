#include <lbfgs.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "baselines/learners/methods.hpp"
#include "baselines/learners/scaling.hpp"
#include "core/error.hpp"
#include "engine/logistic.hpp"

namespace locusfit {
namespace {

/// scikit-learn's C: the weight of the summed loss against half the squared coefficients.
constexpr std::array ridge_costs = {0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0};
/// scikit-learn's alpha: the weight of the penalty against the mean loss.
constexpr std::array elastic_alphas = {0.3, 0.1, 0.03, 0.01, 0.003, 0.001};
constexpr double elastic_l1_share = 0.15;

/// A model on the features as they are stored.
struct Linear {
  std::vector<float> weights;
  float bias = 0;

  [[nodiscard]] float operator()(std::span<const float> values) const {
    float sum = 0;
#pragma omp simd simdlen(16) reduction(+ : sum)
    for (std::size_t i = 0; i < values.size(); ++i) sum += weights[i] * values[i];
    return sum + bias;
  }
};

/// The mean loss with a ridge, as a function of a bias and the scaled features' coefficients.
struct Objective {
  const Matrix& features;
  const Scaling& scaling;
  const Examples& examples;
  double ridge = 0;

  [[nodiscard]] Linear model_at(const double* point) const {
    Linear model{std::vector<float>(features.columns)};
    double bias = point[0];
    for (std::size_t i = 0; i < features.columns; ++i) {
      model.weights[i] = static_cast<float>(point[1 + i] * scaling.factors[i]);
      bias -= double{model.weights[i]} * scaling.means[i];
    }
    model.bias = static_cast<float>(bias);
    return model;
  }

  double operator()(const double* point, double* gradient) const {
    const Linear model = model_at(point);
    std::vector<float> sums(features.columns);
    double loss = 0;
    double errors = 0;
    for (const std::uint32_t row : examples.rows) {
      const std::span<const float> values = features[row];
      const float logit = model(values);
      const float label = examples.labels[row];
      const float error = probability(logit) - label;
      loss += cross_entropy(logit, label);
      errors += error;
#pragma omp simd simdlen(16)
      for (std::size_t i = 0; i < values.size(); ++i) sums[i] += error * values[i];
    }
    const auto count = static_cast<double>(examples.rows.size());
    double squares = 0;
    gradient[0] = errors / count;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      gradient[1 + i] =
          (sums[i] - errors * scaling.means[i]) * scaling.factors[i] / count + ridge * point[1 + i];
      squares += point[1 + i] * point[1 + i];
    }
    return loss / count + ridge * squares / 2;
  }
};

/// L-BFGS, or with a `lasso` its orthant-wise form. libLBFGS may want whole vectors of 16.
void minimise(Objective& objective, double lasso, std::vector<double>& point) {
  lbfgs_parameter_t parameters;
  lbfgs_parameter_init(&parameters);
  parameters.max_iterations = 200;
  parameters.past = 3;
  parameters.delta = 1e-4;
  if (lasso > 0) {
    parameters.linesearch = LBFGS_LINESEARCH_BACKTRACKING;
    parameters.orthantwise_c = lasso;
    parameters.orthantwise_start = 1;
  }
  const auto evaluate = [](void* self, const double* at, double* gradient, int count, double) {
    std::fill_n(gradient, count, 0.0);
    return (*static_cast<const Objective*>(self))(at, gradient);
  };
  // A line search that rounding defeats leaves the best point so far, which is good enough.
  const int status = lbfgs(static_cast<int>(point.size()), point.data(), nullptr, evaluate, nullptr,
                           &objective, &parameters);
  if (status < LBFGSERR_OUTOFINTERVAL) {
    throw Error(fmt::format("libLBFGS failed with status {}", status), "check its installation");
  }
}

class Logistic final : public Learner {
 public:
  Logistic(const Matrix& features, bool elastic)
      : features_(features), elastic_(elastic), scaling_(features, elastic) {}

  [[nodiscard]] std::vector<std::string> settings() const override {
    return elastic_ ? name_settings("alpha", elastic_alphas) : name_settings("C", ridge_costs);
  }

  /// Each fit starts from the one before, which had a heavier penalty.
  [[nodiscard]] Predictor fit(const Examples& examples, Range wanted) const override {
    Objective objective{features_, scaling_, examples};
    std::vector<double> point((features_.columns + 16) / 16 * 16);
    std::vector<Linear> models;
    for (std::size_t setting = wanted.begin; setting < wanted.end; ++setting) {
      const double penalty =
          elastic_ ? elastic_alphas.at(setting)
                   : 1 / (ridge_costs.at(setting) * static_cast<double>(examples.rows.size()));
      const double lasso = elastic_ ? penalty * elastic_l1_share : 0;
      objective.ridge = penalty - lasso;
      minimise(objective, lasso, point);
      models.push_back(objective.model_at(point.data()));
    }
    return [models](const Matrix& features, Rows rows) {
      Matrix scores(models.size(), rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t m = 0; m < models.size(); ++m) scores[m][i] = models[m](features[rows[i]]);
      }
      return scores;
    };
  }

 private:
  const Matrix& features_;
  bool elastic_;
  Scaling scaling_;
};

}  // namespace

std::unique_ptr<Learner> make_logistic(Method method, const Matrix& features) {
  return std::make_unique<Logistic>(features, method == Method::ElasticNet);
}

}  // namespace locusfit
