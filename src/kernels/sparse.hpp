#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// Products with a matrix that is mostly zero, as the gradient behind max-pool and ReLU is.
namespace locusfit::kernels::KERNEL_SET {

/// Bit j tells whether row[j] is not zero, for up to 64 columns.
[[gnu::always_inline]] inline std::uint64_t nonzero_columns(const float* row, int columns) {
  std::uint64_t bits = 0;
  for (int j = 0; j < columns && j < 64; j += lanes) bits |= nonzero_bits(load(row + j)) << j;
  return bits;
}

inline bool list_nonzeros(const float* matrix, int rows, int width, int limit, int row_scale,
                          int column_scale, const EntryLists& by_row, const EntryLists& by_column) {
  for (int first = 0, found = 0; first < rows * width; first += 64) {
    found += __builtin_popcountll(nonzero_columns(matrix + first, rows * width - first));
    if (found > limit) return false;
  }
  const EntryLists columns = by_column;
  for (int j = 0; j < width; ++j) columns.counts[j] = 0;
  for (int i = 0; i < rows; ++i, matrix += width) {
    Entry* const list = by_row.entries + i * by_row.capacity;
    int count = 0;
    for (int first = 0; first < width; first += 64) {
      for (auto bits = nonzero_columns(matrix + first, width - first); bits != 0;
           bits &= bits - 1) {
        const int j = first + __builtin_ctzll(bits);
        const float value = matrix[j];
        list[count++] = {j * column_scale, value};
        columns.entries[j * columns.capacity + columns.counts[j]++] = {i * row_scale, value};
      }
    }
    by_row.counts[i] = count;
  }
  return true;
}

/// One tile of columns at a time, so that the tile of `source` stays in L1 across the lists.
[[gnu::flatten]] inline void add_listed_rows(const EntryLists& lists, int count,
                                             const float* source, int width, float* target,
                                             Stride target_row) {
  for_each_tile<lanes == 16 ? 6 : 8>(width, [&](auto vectors, int column) {
    for (int i = 0; i < count; ++i) {
      const Entry* entry = lists.entries + i * lists.capacity;
      const Entry* const end = entry + lists.counts[i];
      if (entry == end) continue;
      float* const row = target + i * target_row + column;
      Floats sums[vectors];
      unrolled<vectors>([&](int v) { sums[v] = load(row + v * lanes); });
      for (; entry != end; ++entry) {
        const float* const from = source + column + entry->offset;
        const Floats value = splat(entry->value);
        unrolled<vectors>([&](int v) { sums[v] += value * load(from + v * lanes); });
      }
      unrolled<vectors>([&](int v) { store(row + v * lanes, sums[v]); });
    }
  });
}

}  // namespace locusfit::kernels::KERNEL_SET
