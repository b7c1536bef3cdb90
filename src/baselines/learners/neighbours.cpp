#include <array>

#include "baselines/learners/methods.hpp"
#include "baselines/learners/panels.hpp"
#include "baselines/learners/scaling.hpp"

namespace locusfit {
namespace {

constexpr std::array<std::size_t, 5> neighbour_counts = {5, 15, 50, 150, 400};

/// Votes of the nearest windows by Euclidean distance between standardised features.
class Neighbours final : public Learner {
 public:
  explicit Neighbours(const Matrix& features) : features_(features), scaling_(features) {}

  [[nodiscard]] std::vector<std::string> settings() const override {
    return name_settings("neighbours", neighbour_counts);
  }

  [[nodiscard]] Predictor fit(const Examples& examples, Range wanted) const override {
    const auto voters = std::make_shared<Voters>(Voters{scaled(features_, examples.rows)});
    for (const std::uint32_t row : examples.rows) {
      float square = 0;
      for (std::size_t column = 0; const float value : features_[row]) {
        const float scaled = scaling_(value, column++);
        square += scaled * scaled;
      }
      voters->squares.push_back(square);
      voters->labels.push_back(examples.labels[row]);
    }
    return [this, voters, wanted](const Matrix& features, Rows rows) {
      return poll(*voters, wanted, features, rows);
    };
  }

 private:
  struct Voters {
    Panels vectors;
    std::vector<float> squares;
    std::vector<std::uint8_t> labels;
  };

  [[nodiscard]] Panels scaled(const Matrix& features, Rows rows) const {
    Panels panels(rows.size(), features.columns);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      float* place = &panels.at(i, 0);
      for (std::size_t column = 0; const float value : features[rows[i]]) {
        place[column * panels.width()] = scaling_(value, column);
        ++column;
      }
    }
    return panels;
  }

  [[nodiscard]] Matrix poll(const Voters& voters, Range wanted, const Matrix& features,
                            Rows rows) const {
    const Panels queries = scaled(features, rows);
    const std::size_t width = queries.width();
    Matrix products(width, voters.vectors.count() * width);
    Matrix scores(wanted.size(), rows.size());
    std::vector<std::pair<float, std::uint32_t>> nearest(voters.labels.size());
    for (std::size_t query = 0; query < rows.size(); ++query) {
      if (query % width == 0) {
        kernels::default_set().multiply(queries.product(
            query / width, voters.vectors, voters.vectors.count(), features.columns, products));
      }
      // The query's own square is the same for all voters.
      for (std::uint32_t i = 0; i < nearest.size(); ++i) {
        nearest[i] = {voters.squares[i] - 2 * products[query % width][i], i};
      }
      std::span chosen(nearest);
      for (std::size_t setting = wanted.end; setting-- > wanted.begin;) {
        const std::size_t count = std::min(neighbour_counts.at(setting), chosen.size());
        std::ranges::nth_element(chosen, chosen.first(count).end());
        chosen = chosen.first(count);
        float votes = 0;
        for (const auto& [distance, voter] : chosen) votes += voters.labels[voter];
        scores[setting - wanted.begin][query] = logit_of_share(votes / static_cast<float>(count));
      }
    }
    return scores;
  }

  const Matrix& features_;
  Scaling scaling_;
};

}  // namespace

std::unique_ptr<Learner> make_neighbours(const Matrix& features) {
  return std::make_unique<Neighbours>(features);
}

}  // namespace locusfit
