#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// Rounding to bf16: to nearest, ties to even.
namespace locusfit::kernels::KERNEL_SET {

/// The result is each word's upper half.
[[gnu::always_inline]] inline Words rounded(Floats values) {
  const auto words = reinterpret_cast<Words>(values);
  return words + 0x7fffU + ((words >> 16) & 1U);
}

inline void round_to_bf16(const float* values, std::size_t count, float* pairs) {
  std::size_t i = 0;
#ifdef __AVX512BF16__
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    const auto halves = _mm512_cvtne2ps_pbh(load(values + i + lanes), load(values + i));
    store(pairs + i / 2, reinterpret_cast<Floats>(halves));
  }
#endif
  for (; i < count; i += lanes) {
    const auto halves = __builtin_convertvector(rounded(load(values + i)) >> 16, Shorts);
    __builtin_memcpy(pairs + i / 2, &halves, sizeof halves);
  }
}

[[gnu::always_inline]] inline Floats paired(Floats first, Floats second) {
#ifdef __AVX512BF16__
  const Ints lane = lane_numbers();
  return reinterpret_cast<Floats>(
      _mm512_permutexvar_epi16(reinterpret_cast<__m512i>(lane | (lane + lanes) << 16),
                               reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(second, first))));
#else
  return reinterpret_cast<Floats>(rounded(first) >> 16 | (rounded(second) & 0xffff0000U));
#endif
}

inline void pair_rows(const float* matrix, int rows, int width, Stride row, float* pairs,
                      Stride pair_row) {
  for (; rows > 0; rows -= 2, matrix += 2 * row, pairs += pair_row) {
    for (int j = 0; j < width; j += lanes) {
      store(pairs + j, paired(load(matrix + j), rows > 1 ? load(matrix + row + j) : Floats{}));
    }
  }
}

}  // namespace locusfit::kernels::KERNEL_SET
