#include <algorithm>
#include <array>

#include "baselines/learners/methods.hpp"
#include "baselines/learners/scaling.hpp"
#include "engine/engine.hpp"
#include "model/initialise.hpp"

namespace locusfit {
namespace {

constexpr std::array epoch_counts = {1, 2, 3, 5, 8, 12};
constexpr std::size_t batch_size = 64;
constexpr int units = 100;

/// The engine reads the features as the tracks of a window that is one base long.
Plan plan_for(std::size_t columns) {
  const Activation hidden{.relu = true, .dropout = 0.3F};
  return Plan({.input = {1, false, static_cast<int>(columns)},
               .layers = {{.kind = LayerKind::Conv, .width = units, .activation = hidden},
                          {.kind = LayerKind::Dense, .width = units, .activation = hidden},
                          {.kind = LayerKind::Dense, .width = 1}}});
}

class Dense final : public Learner {
 public:
  explicit Dense(const Matrix& features)
      : features_(features), scaling_(features), plan_(plan_for(features.columns)) {}

  [[nodiscard]] std::vector<std::string> settings() const override {
    return name_settings("epochs", epoch_counts);
  }

  [[nodiscard]] Predictor fit(const Examples& examples, Range wanted) const override {
    std::vector<std::uint32_t> order(examples.rows.begin(), examples.rows.end());
    const auto positives = std::ranges::count_if(order, [&](auto i) { return examples.labels[i]; });
    const std::array prior = {static_cast<double>(positives) / static_cast<double>(order.size())};
    Engine engine(plan_, {},
                  {initial_parameters(plan_, Initialisation::Torch, RandomKey(0), prior)});
    std::vector<std::vector<float>> snapshots;
    for (int epoch = 1; snapshots.size() < wanted.size(); ++epoch) {
      const RandomKey key = RandomKey(0).at("epoch").at(epoch);
      key.shuffle(std::span(order));
      for_each_batch(features_, order, [&](Rows rows, Batch& batch) {
        for (const std::uint32_t row : rows) {
          batch.targets.push_back(examples.labels[row]);
          batch.weights.push_back(1.0F / batch_size);
          batch.dropout_keys.push_back(key.at("dropout").at(row).bits());
        }
        engine.step(batch, {});
      });
      if (epoch < epoch_counts.at(wanted.begin + snapshots.size())) continue;
      snapshots.push_back(engine.state().weights());
    }
    return [this, snapshots](const Matrix& features, Rows rows) {
      Matrix scores(snapshots.size(), rows.size());
      auto next = scores.values.begin();
      for (const std::vector<float>& weights : snapshots) {
        Engine trained(plan_, {}, {weights});
        for_each_batch(features, rows, [&](Rows, const Batch& batch) {
          next = std::ranges::copy(trained.predict(batch), next).out;
        });
      }
      return scores;
    };
  }

 private:
  /// Features are scaled but not centred, so that the engine can skip their zeros.
  template <typename Visit>
  void for_each_batch(const Matrix& features, Rows rows, const Visit& visit) const {
    for (std::size_t first = 0; first < rows.size(); first += batch_size) {
      const Rows some = rows.subspan(first, std::min(batch_size, rows.size() - first));
      Batch batch{.size = some.size()};
      std::vector<Run>& runs = batch.tracks.runs;
      for (const std::uint32_t row : some) {
        std::size_t count = runs.size();
        runs.resize(count + features.columns);
        for (int column = 0; const float value : features[row]) {
          runs[count] = {0, 1, column, value * scaling_.factors[column]};
          count += value != 0 ? 1 : 0;
          ++column;
        }
        runs.resize(count);
        batch.tracks.finish_window();
      }
      visit(some, batch);
    }
  }

  const Matrix& features_;
  Scaling scaling_;
  Plan plan_;
};

}  // namespace

std::unique_ptr<Learner> make_dense(const Matrix& features) {
  return std::make_unique<Dense>(features);
}

}  // namespace locusfit
