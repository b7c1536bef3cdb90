#include "baselines/learners/gapped_kmers.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "baselines/learners/panels.hpp"
#include "core/log.hpp"

namespace locusfit {
namespace {

constexpr int span = 10;
constexpr int picked = 6;
constexpr std::size_t words = 1U << (2 * picked);

/// Masks that are shifts or mirror images of each other give the same products, so 66 patterns
/// stand for all 210.
struct Pattern {
  std::array<int, picked> offsets{};
  float masks = 0;
};

std::vector<Pattern> list_patterns() {
  std::vector<Pattern> patterns;
  for (unsigned mask = 1; mask < 1U << span; mask += 2) {
    if (std::popcount(mask) != picked) continue;
    const int width = std::bit_width(mask);
    Pattern pattern;
    unsigned mirror = 0;
    for (int offset = 0, taken = 0; offset < width; ++offset) {
      if ((mask >> offset) % 2 == 0) continue;
      pattern.offsets.at(taken++) = offset;
      mirror += 1U << (width - 1 - offset);
    }
    pattern.masks = static_cast<float>((span + 1 - width) * (mirror == mask ? 1 : 2));
    if (mask <= mirror) patterns.push_back(pattern);
  }
  return patterns;
}

const std::vector<Pattern> patterns = list_patterns();

/// A window on both strands, with unknown bases after each.
class Strands {
 public:
  explicit Strands(std::span<const float> bases) : codes_(2 * (bases.size() + span), unknown) {
    for (std::size_t i = 0; i < bases.size(); ++i) {
      const auto base = static_cast<Base>(bases[i]);
      if (base == unknown_base) continue;
      codes_[i] = base;
      codes_[2 * bases.size() + span - 1 - i] = complement(base);
    }
  }

  /// One count for each word, and a last one of those that hold an unknown base.
  using Counts = std::array<int, words + 1>;

  [[nodiscard]] Counts count(const Pattern& pattern) const {
    std::vector<std::int32_t> spelt(codes_.size() - span);
    const auto [a, b, c, d, e, f] = pattern.offsets;
    const std::int32_t* const code = codes_.data();
    for (std::size_t i = 0; i < spelt.size(); ++i) {
      spelt[i] = code[i + a] + 4 * code[i + b] + 16 * code[i + c] + 64 * code[i + d] +
                 256 * code[i + e] + 1024 * code[i + f];
    }
    Counts counts{};
    for (const std::int32_t word : spelt) ++counts[std::min(word, unknown)];
    return counts;
  }

 private:
  static constexpr std::int32_t unknown = words;  // Puts any word that holds it out of range.
  std::vector<std::int32_t> codes_;
};

/// Two counts as bf16 in one word. They are exact up to 256, and keep eight bits above that.
float bf16_pair(int first, int second) {
  const auto top = [](int count) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(count)) >> 16;
  };
  return std::bit_cast<float>(top(first) | top(second) << 16);
}

void fill_panel(const Matrix& bases, const Pattern& pattern, const Panels& panels,
                std::size_t panel) {
  const std::size_t width = panels.width();
  for (std::size_t row = panel * width; row < std::min((panel + 1) * width, bases.rows); ++row) {
    const Strands::Counts counts = Strands(bases[row]).count(pattern);
    float* const place = &panels.at(row, 0);
    for (std::size_t i = 0; i < words / 2; ++i) {
      place[i * width] = bf16_pair(counts[2 * i], counts[2 * i + 1]);
    }
  }
}

/// A window without one known word is as far from all others as can be.
float length_from(double square) { return static_cast<float>(std::sqrt(std::max(square, 1.0))); }

}  // namespace

// At a thousand bases a third of the counts are not zero, so dense products are the fastest way.
GappedKernel::GappedKernel(const Matrix& bases, ThreadPool& pool)
    : bases_(bases), products_(bases.rows, bases.rows) {
  const Panels panels(bases.rows, words / 2);
  const std::size_t width = panels.width();
  const auto rows = static_cast<std::int64_t>(bases.rows);
  ProgressBar progress("gapped k-mer kernel", "rows", std::ssize(patterns) * rows);
  for (const Pattern& pattern : patterns) {
    pool.for_each(panels.count(), [&](auto panel) { fill_panel(bases, pattern, panels, panel); });
    pool.for_each(panels.count(), [&](std::size_t task) {
      const std::size_t panel = panels.count() - 1 - task;  // The longest rows first.
      Matrix part(width, (panel + 1) * width);
      kernels::default_set().multiply_bf16(
          panels.product(panel, panels, panel + 1, words / 2, part));
      for (std::size_t row = panel * width; row < std::min(part.columns, bases.rows); ++row) {
        const std::span<float> sums = products_[row];
        const std::span<const float> terms = part[row % width];
        for (std::size_t i = 0; i <= row; ++i) sums[i] += pattern.masks * terms[i];
      }
    });
    progress.advance(rows);
  }
  for (std::size_t row = 0; row < bases.rows; ++row) {
    lengths_.push_back(length_from(products_[row][row]));
  }
}

Matrix GappedKernel::word_weights(Rows rows, std::span<const double> coefficients) const {
  Matrix weights(patterns.size(), words);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Strands strands(bases_[rows[i]]);
    for (std::size_t index = 0; const Pattern& pattern : patterns) {
      const auto factor = static_cast<float>(pattern.masks * coefficients[i] / lengths_[rows[i]]);
      const Strands::Counts counts = strands.count(pattern);
      const std::span<float> sums = weights[index++];
      for (std::size_t word = 0; word < words; ++word) {
        sums[word] += factor * static_cast<float>(counts[word]);
      }
    }
  }
  return weights;
}

float score_by_words(const Matrix& word_weights, std::span<const float> bases) {
  const Strands strands(bases);
  double score = 0;
  double square = 0;
  for (std::size_t index = 0; const Pattern& pattern : patterns) {
    const Strands::Counts counts = strands.count(pattern);
    const std::span<const float> weights = word_weights[index++];
    float sum = 0;
    float squares = 0;
#pragma omp simd simdlen(16) reduction(+ : sum, squares)
    for (std::size_t word = 0; word < words; ++word) {
      const auto count = static_cast<float>(counts[word]);
      sum += count * weights[word];
      squares += count * count;
    }
    score += sum;
    square += pattern.masks * squares;
  }
  return static_cast<float>(score / length_from(square));
}

}  // namespace locusfit
