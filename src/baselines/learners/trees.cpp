#include <xgboost/c_api.h>

#include <algorithm>
#include <map>

#include "baselines/learners/methods.hpp"
#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr int forest_trees = 500;
constexpr int trial_forest_trees = 30;  // Enough to choose a leaf size by.

void check(int status) {
  if (status == 0) return;
  throw Error(std::string("XGBoost failed: ") + XGBGetLastError(), "check the free memory");
}

using Handle = std::shared_ptr<void>;

/// NumPy's array interface, by which XGBoost takes a vector.
template <typename T>
std::string array_interface(const std::vector<T>& values) {
  return fmt::format(R"({{"data":[{},true],"shape":[{}],"typestr":"<{}{}","version":3}})",
                     reinterpret_cast<std::uintptr_t>(values.data()), values.size(),
                     std::is_floating_point_v<T> ? 'f' : 'u', sizeof(T));
}

/// Zeros go in as missing values: most counts are zero, and XGBoost then skips them.
Handle sparse_rows(const Matrix& features, Rows rows) {
  std::vector<std::uint64_t> starts = {0};
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  for (const std::uint32_t row : rows) {
    for (std::uint32_t column = 0; const float value : features[row]) {
      if (value != 0) {
        columns.push_back(column);
        values.push_back(value);
      }
      ++column;
    }
    starts.push_back(values.size());
  }
  DMatrixHandle matrix = nullptr;
  check(XGDMatrixCreateFromCSR(array_interface(starts).c_str(), array_interface(columns).c_str(),
                               array_interface(values).c_str(), features.columns,
                               R"({"missing":NaN,"nthread":1})", &matrix));
  return {matrix, XGDMatrixFree};
}

using Parameters = std::map<std::string, double>;

/// Settings with equal parameters are one booster, read after different numbers of rounds.
struct Setting {
  std::string name;
  Parameters parameters;
  int rounds = 1;
};

/// With squared error, no shrinkage and no penalty, a split is the one that Gini impurity chooses,
/// and a leaf holds its share of positives.
Setting voting_trees(int leaf, Parameters parameters = {}) {
  parameters.insert({{"eta", 1}, {"lambda", 0}, {"max_depth", 30}, {"min_child_weight", leaf}});
  return {fmt::format("leaf={}", leaf), parameters};
}

std::vector<Setting> settings_of(Method method, std::size_t columns) {
  std::vector<Setting> settings;
  if (method == Method::Tree) {
    for (const int leaf : {200, 100, 50, 20, 5}) settings.push_back(voting_trees(leaf));
  } else if (method == Method::Forest) {
    const double share = std::min(1.0, 2 / std::sqrt(static_cast<double>(columns)));
    for (const int leaf : {20, 8}) {
      settings.push_back(voting_trees(leaf, {{"subsample", 0.632}, {"colsample_bynode", share}}));
    }
  } else {
    for (const int depth : {2, 5}) {
      for (const int rounds : {50, 100, 200, 400}) {
        if (depth * rounds > 800) continue;
        settings.push_back(
            {fmt::format("depth={} rounds={}", depth, rounds),
             {{"eta", 0.1}, {"max_depth", depth}, {"subsample", 0.5}, {"colsample_bynode", 0.3}},
             rounds});
      }
    }
  }
  return settings;
}

Handle new_booster(const Handle& training, const Parameters& parameters, bool votes) {
  DMatrixHandle cached = training.get();
  BoosterHandle created = nullptr;
  check(XGBoosterCreate(&cached, 1, &created));
  Handle booster(created, XGBoosterFree);
  const auto set = [&](const std::string& name, const std::string& value) {
    check(XGBoosterSetParam(created, name.c_str(), value.c_str()));
  };
  set("objective", votes ? "reg:squarederror" : "binary:logistic");
  set("tree_method", "hist");
  set("max_bin", "32");
  set("nthread", "1");
  set("seed_per_iteration", "1");  // Its generator belongs to the thread, not to the booster.
  for (const auto& [name, value] : parameters) set(name, fmt::format("{}", value));
  return booster;
}

struct Fitted {
  Handle booster;
  int rounds = 0;

  void predict(const Handle& rows, std::span<float> margins) const {
    const std::string config = fmt::format(
        R"({{"type":1,"training":false,"iteration_begin":0,"iteration_end":{},"strict_shape":false}})",
        rounds);
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* result = nullptr;
    check(XGBoosterPredictFromDMatrix(booster.get(), rows.get(), config.c_str(), &shape,
                                      &dimensions, &result));
    std::copy_n(result, margins.size(), margins.begin());
  }
};

class Trees final : public Learner {
 public:
  Trees(Method method, const Matrix& features)
      : method_(method), features_(features), settings_(settings_of(method, features.columns)) {}

  [[nodiscard]] std::vector<std::string> settings() const override {
    std::vector<std::string> names(settings_.size());
    std::ranges::transform(settings_, names.begin(), &Setting::name);
    return names;
  }

  [[nodiscard]] Predictor fit(const Examples& examples, Range wanted) const override {
    const bool votes = method_ != Method::Boosted;
    const Handle training = sparse_rows(features_, examples.rows);
    std::vector<float> labels;
    for (const std::uint32_t row : examples.rows) labels.push_back(examples.labels[row]);
    check(XGDMatrixSetInfoFromInterface(training.get(), "label", array_interface(labels).c_str()));

    std::vector<Fitted> models;
    Fitted model;
    for (std::size_t index = wanted.begin; index < wanted.end; ++index) {
      Parameters parameters = settings_[index].parameters;
      if (index == wanted.begin || parameters != settings_[index - 1].parameters) {
        parameters["base_score"] = std::reduce(labels.begin(), labels.end(), 0.0) / labels.size();
        if (method_ == Method::Forest) {
          parameters["num_parallel_tree"] = wanted.size() > 1 ? trial_forest_trees : forest_trees;
        }
        model = {new_booster(training, parameters, votes)};
      }
      while (model.rounds < settings_[index].rounds) {
        check(XGBoosterUpdateOneIter(model.booster.get(), model.rounds++, training.get()));
      }
      models.push_back(model);
    }
    return [models, votes](const Matrix& features, Rows rows) {
      const Handle scored = sparse_rows(features, rows);
      Matrix scores(models.size(), rows.size());
      for (std::size_t i = 0; i < models.size(); ++i) models[i].predict(scored, scores[i]);
      if (!votes) return scores;
      for (float& score : scores.values) score = logit_of_share(std::clamp(score, 0.0F, 1.0F));
      return scores;
    };
  }

 private:
  Method method_;
  const Matrix& features_;
  std::vector<Setting> settings_;
};

}  // namespace

std::unique_ptr<Learner> make_trees(Method method, const Matrix& features) {
  return std::make_unique<Trees>(method, features);
}

}  // namespace locusfit
