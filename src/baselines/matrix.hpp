#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace locusfit {

/// One row of features for each window.
struct Matrix {
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  [[nodiscard]] std::span<float> operator[](std::size_t row) {
    return std::span(values).subspan(row * columns, columns);
  }
  [[nodiscard]] std::span<const float> operator[](std::size_t row) const {
    return std::span(values).subspan(row * columns, columns);
  }

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<float> values;
};

/// Some rows of a matrix, by number.
using Rows = std::span<const std::uint32_t>;

inline std::vector<std::uint32_t> all_rows(const Matrix& matrix) {
  std::vector<std::uint32_t> rows(matrix.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace locusfit
