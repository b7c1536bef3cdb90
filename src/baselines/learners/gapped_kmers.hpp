#pragma once

#include <algorithm>

#include "baselines/matrix.hpp"
#include "core/thread_pool.hpp"

/// The gapped k-mer kernel of Ghandi et al., on rows of base codes.
///
/// A word is six bases that a mask picks from ten consecutive ones. A window's vector counts every
/// word of every mask on both strands, with unknown bases beyond its ends. The kernel is the cosine
/// of the angle between two such vectors.
namespace locusfit {

class GappedKernel {
 public:
  /// `bases` must outlive the kernel.
  GappedKernel(const Matrix& bases, ThreadPool& pool);

  [[nodiscard]] float operator()(std::size_t a, std::size_t b) const {
    return products_[std::max(a, b)][std::min(a, b)] / (lengths_[a] * lengths_[b]);
  }

  /// One weight for each word, from which `score_by_words` gives the sum over i of
  /// coefficients[i] * kernel(rows[i], window) for any window.
  [[nodiscard]] Matrix word_weights(Rows rows, std::span<const double> coefficients) const;

 private:
  const Matrix& bases_;
  Matrix products_;  // The lower triangle.
  std::vector<float> lengths_;
};

float score_by_words(const Matrix& word_weights, std::span<const float> bases);

}  // namespace locusfit
