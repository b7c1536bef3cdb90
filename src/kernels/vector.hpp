#pragma once

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <cstdint>
#include <type_traits>

/// The compiler's own vector types, at the width of the kernel set being compiled. They need no
/// library, and any width compiles for any CPU, so tests cover AVX-512's tiling everywhere.
namespace locusfit::kernels::KERNEL_SET {

inline constexpr int lanes = KERNEL_LANES;

using Floats [[gnu::vector_size(4 * lanes)]] = float;
using Ints [[gnu::vector_size(4 * lanes)]] = std::int32_t;
using Words [[gnu::vector_size(4 * lanes)]] = std::uint32_t;
using Shorts [[gnu::vector_size(2 * lanes)]] = std::int16_t;

template <typename Vector = Floats>
[[gnu::always_inline]] inline Vector load(const void* address) {
  Vector vector;
  __builtin_memcpy(&vector, address, sizeof vector);
  return vector;
}

/// A typed store: unlike memcpy it cannot alias the kernel's own pointers and counters.
[[gnu::always_inline]] inline void store(float* address, Floats vector) {
  using Unaligned [[gnu::vector_size(4 * lanes), gnu::aligned(4)]] = float;
  *reinterpret_cast<Unaligned*>(address) = vector;
}

[[gnu::always_inline]] inline Ints lane_numbers() {
  static constexpr std::int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load<Ints>(numbers);
}

/// Changes only the first `count` floats, but may rewrite a whole vector.
[[gnu::always_inline]] inline void store_first(int count, float* address, Floats vector) {
  if (count >= lanes) return store(address, vector);
#if defined(__AVX512F__) && KERNEL_LANES == 16
  _mm512_mask_storeu_ps(address, (1U << count) - 1, vector);
#else
  store(address, lane_numbers() < count ? vector : load(address));
#endif
}

[[gnu::always_inline]] inline Floats splat(float value) { return value - Floats{}; }

/// `b` if either is NaN. GCC compares and blends unless it is told the instruction.
[[gnu::always_inline]] inline Floats maximum(Floats a, Floats b) {
#if defined(__AVX512F__) && KERNEL_LANES == 16
  return _mm512_maskz_max_ps(0xffff, a, b);
#elif defined(__AVX2__) && KERNEL_LANES == 8
  return _mm256_max_ps(a, b);
#else
  return a > b ? a : b;
#endif
}

/// GCC converts half a vector at a time unless it is told the instruction.
[[gnu::always_inline]] inline Ints widen(Shorts vector) {
#if defined(__AVX512F__) && KERNEL_LANES == 16
  return reinterpret_cast<Ints>(
      _mm512_maskz_cvtepi16_epi32(0xffff, reinterpret_cast<__m256i>(vector)));
#elif defined(__AVX2__) && KERNEL_LANES == 8
  return reinterpret_cast<Ints>(_mm256_cvtepi16_epi32(reinterpret_cast<__m128i>(vector)));
#else
  return __builtin_convertvector(vector, Ints);
#endif
}

/// Bit i tells whether lane i is not zero.
[[gnu::always_inline]] inline std::uint64_t nonzero_bits(Floats vector) {
#if defined(__AVX512F__) && KERNEL_LANES == 16
  return _mm512_cmp_ps_mask(vector, Floats{}, _CMP_NEQ_UQ);
#elif defined(__AVX2__) && KERNEL_LANES == 8
  return _mm256_movemask_ps(_mm256_cmp_ps(vector, Floats{}, _CMP_NEQ_UQ));
#else
  std::uint64_t bits = 0;
  for (int lane = 0; lane < lanes; ++lane) bits |= std::uint64_t{vector[lane] != 0} << lane;
  return bits;
#endif
}

/// Calls `body(std::integral_constant<int, count>)`, for a count from 1 to Most.
template <int Most, typename Body>
[[gnu::always_inline]] inline void with_constant(int count, const Body& body) {
  if constexpr (Most > 1) {
    if (count < Most) return with_constant<Most - 1>(count, body);
  }
  body(std::integral_constant<int, Most>{});
}

/// Cuts `width` columns into even tiles of up to Most vectors: `body(vectors, first_column)`.
template <int Most, typename Body>
[[gnu::always_inline]] inline void for_each_tile(int width, const Body& body) {
  const int vectors = width / lanes;
  for (int tiles = (vectors + Most - 1) / Most, done = 0; tiles > 0; --tiles) {
    const int size = (vectors - done) / tiles;
    with_constant<Most>(size, [&](auto count) { body(count, done * lanes); });
    done += size;
  }
}

/// Cuts `rows` into tiles of up to Most: `body(count, first_row)`.
template <int Most, typename Body>
[[gnu::always_inline]] inline void for_each_row_tile(int rows, const Body& body) {
  for (int first = 0; first < rows; first += Most) {
    with_constant<Most>(rows - first, [&](auto count) { body(count, first); });
  }
}

/// Calls `body(0)` to `body(Count - 1)` with constant indices, so that arrays stay in registers.
template <int Count, typename Body>
[[gnu::always_inline]] inline void unrolled(const Body& body) {
#pragma GCC unroll 32
  for (int index = 0; index < Count; ++index) body(index);
}

}  // namespace locusfit::kernels::KERNEL_SET
