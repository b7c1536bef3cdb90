#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// Dense matrix products.
namespace locusfit::kernels::KERNEL_SET {

// The tile's sums, one row of `b` and one broadcast fill the 16 or 32 vector registers.
inline constexpr int tile_rows = 6;
inline constexpr int tile_vectors = lanes == 16 ? 4 : 2;
inline constexpr int panel = tile_vectors * lanes;

struct Fp32 {
  [[gnu::always_inline]] static Floats multiply_add(const float* a, Floats b, Floats sum) {
    return sum + *a * b;
  }
};

struct Bf16Pairs {
  [[gnu::always_inline]] static Floats multiply_add(const float* a, Floats b, Floats sum) {
    const Words pair = Words{} + load<std::uint32_t>(a);
#ifdef __AVX512BF16__
    return _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(pair), reinterpret_cast<__m512bh>(b));
#else
    const auto first = [](Words words) { return reinterpret_cast<Floats>(words << 16); };
    const auto second = [](Words words) { return reinterpret_cast<Floats>(words & 0xffff0000U); };
    const auto other = reinterpret_cast<Words>(b);
    return sum + first(pair) * first(other) + second(pair) * second(other);
#endif
  }
};

/// Rows [row, row + Rows) of a product that is one panel wide.
template <typename Format, int Rows, int Vectors>
[[gnu::flatten]] inline void multiply_tile(const Product& p, int row) {
  Floats sums[Rows][Vectors];
  unrolled<Rows * Vectors>([&](int n) { sums[n / Vectors][n % Vectors] = Floats{}; });
  const float* a = p.a + row * p.a_row;
  const float* b = p.b;
#pragma GCC unroll 2
  for (int k = p.depth; k > 0; --k, a += p.a_depth, b += p.b_depth) {
    Floats right[Vectors];
    unrolled<Vectors>([&](int v) { right[v] = load(b + v * lanes); });
    unrolled<Rows * Vectors>([&](int n) {
      Floats& sum = sums[n / Vectors][n % Vectors];
      sum = Format::multiply_add(a + n / Vectors * p.a_row, right[n % Vectors], sum);
    });
  }
  // Row by row, because the rows of `c` may overlap.
  unrolled<Rows * Vectors>([&](int n) {
    const int i = row + n / Vectors;
    const int j = n % Vectors * lanes;
    Floats sum = sums[n / Vectors][n % Vectors];
    if (p.add != nullptr) sum += load(p.add + i * p.add_row + j);
    store(p.c + i * p.c_row + j, sum);
  });
}

/// The part of a product within some rows, depths and columns.
[[gnu::always_inline]] inline Product part_of(Product p, int row, int depth, int column) {
  if (depth > 0) {
    p.add = p.c;
    p.add_row = p.c_row;
  }
  p.a += row * p.a_row + depth * p.a_depth;
  p.b += column / panel * p.b_panel + depth * p.b_depth;
  p.c += row * p.c_row + column;
  if (p.add != nullptr) p.add += row * p.add_row + column;
  return p;
}

[[gnu::always_inline]] inline void fetch_some(Upcoming& upcoming) {
  constexpr int line = 16;
  constexpr int lines = 16;  // More misses at once would stall the core.
  if (upcoming.floats <= 0) return;
  // Not through a lambda: GCC finds one that only prefetches pure, and drops it.
  for (int i = 0; i < lines; ++i) __builtin_prefetch(upcoming.next + i * line, 0, 2);
  upcoming.next += lines * line;
  upcoming.floats -= lines * line;
}

/// Blocked so that a panel of `b` stays in L1, and the rows of `a` and `c` in L2.
template <typename Format>
void multiply(const Product& p) {
  constexpr int block_rows = 16 * tile_rows;
  const int depth_blocks = (p.depth + 255) / 256;
  const int block_depth = (p.depth + depth_blocks - 1) / depth_blocks;
  for (int row = 0; row < p.rows; row += block_rows) {
    const int rows = std::min(block_rows, p.rows - row);
    for (int depth = 0; depth < p.depth; depth += block_depth) {
      for (int column = 0; column < p.columns; column += panel) {
        Product part = part_of(p, row, depth, column);
        part.depth = std::min(block_depth, p.depth - depth);
        with_constant<tile_vectors>((p.columns - column) / lanes, [&](auto vectors) {
          for_each_row_tile<tile_rows>(rows, [&](auto count, int first) {
            if (p.upcoming != nullptr) fetch_some(*p.upcoming);
            multiply_tile<Format, count, vectors>(part, first);
          });
        });
      }
    }
  }
}

inline void multiply_narrow(const Product& p) {
  for (int i = 0; i < p.rows; ++i) {
    const float* a = p.a + i * p.a_row;
    for (int j = 0; j < p.columns; ++j) {
      const float* b = p.b + j * p.b_panel;
      Floats sums[4] = {};  // Independent chains hide the latency of an addition.
      int k = 0;
      for (; k + 4 * lanes <= p.depth; k += 4 * lanes) {
        unrolled<4>([&](int v) { sums[v] += load(a + k + v * lanes) * load(b + k + v * lanes); });
      }
      for (; k < p.depth; k += lanes) sums[0] += load(a + k) * load(b + k);
      const Floats sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
      float total = p.add == nullptr ? 0 : p.add[i * p.add_row + j];
      unrolled<lanes>([&](int lane) { total += sum[lane]; });
      p.c[i * p.c_row + j] = total;
    }
  }
}

inline void add_column_sums(const float* matrix, int rows, int width, Stride row, float* sums) {
  for_each_tile<8>(width, [&](auto vectors, int column) {
    Floats tile[vectors] = {};
    for (int i = 0; i < rows; ++i) {
      unrolled<vectors>([&](int v) { tile[v] += load(matrix + i * row + column + v * lanes); });
    }
    unrolled<vectors>([&](int v) {
      store(sums + column + v * lanes, load(sums + column + v * lanes) + tile[v]);
    });
  });
}

/// Lanes from `First` on, taken from `a` and `b` in turn.
template <int First, int... Lane>
[[gnu::always_inline]] inline Floats zip(Floats a, Floats b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * lanes)...);
}

/// log2(lanes) perfect shuffles transpose a square of vectors.
[[gnu::flatten]] inline void transpose(const float* from, int rows, int width, Stride row,
                                       float* to, Stride to_row) {
  constexpr auto all = std::make_integer_sequence<int, lanes>{};
  for (int i = 0; i < rows; i += lanes) {
    for (int j = 0; j < width; j += lanes) {
      Floats square[lanes];
      unrolled<lanes>([&](int k) { square[k] = load(from + (i + k) * row + j); });
      unrolled<std::countr_zero(unsigned{lanes})>([&](int) {
        Floats zipped[lanes];
        unrolled<lanes / 2>([&](int k) {
          zipped[2 * k] = zip<0>(square[k], square[k + lanes / 2], all);
          zipped[2 * k + 1] = zip<lanes / 2>(square[k], square[k + lanes / 2], all);
        });
        unrolled<lanes>([&](int k) { square[k] = zipped[k]; });
      });
      unrolled<lanes>([&](int k) { store(to + (j + k) * to_row + i, square[k]); });
    }
  }
}

}  // namespace locusfit::kernels::KERNEL_SET
