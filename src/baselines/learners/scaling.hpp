#pragma once

#include <cmath>

#include "baselines/matrix.hpp"

namespace locusfit {

/// Gives each column of a matrix a mean of 0 and, if wanted, a deviation of 1.
class Scaling {
 public:
  explicit Scaling(const Matrix& features, bool unit_deviation = true) {
    std::vector<double> sums(features.columns);
    std::vector<double> squares(features.columns);
    for (std::size_t row = 0; row < features.rows; ++row) {
      for (std::size_t column = 0; const double value : features[row]) {
        sums[column] += value;
        squares[column++] += value * value;
      }
    }
    for (std::size_t column = 0; column < features.columns; ++column) {
      const double mean = sums[column] / static_cast<double>(features.rows);
      const double variance = squares[column] / static_cast<double>(features.rows) - mean * mean;
      means.push_back(static_cast<float>(mean));
      factors.push_back(unit_deviation && variance > 1e-12 ? 1 / std::sqrt(variance) : 1);
    }
  }

  [[nodiscard]] float operator()(float value, std::size_t column) const {
    return (value - means[column]) * factors[column];
  }

  std::vector<float> means;
  std::vector<float> factors;
};

}  // namespace locusfit
