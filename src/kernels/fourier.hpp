#pragma once

#include <numbers>

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// The transform of kernels::Tile, with one channel in each lane.
///
/// Rows j and j + 16 are the real and imaginary parts of coefficient j of a polynomial modulo
/// x^16 - i, which is evaluated at that modulus's roots. Products of such values are negacyclic
/// convolutions of the rows. Unlike a real FFT, this has no special frequencies and no reordering.
namespace locusfit::kernels::KERNEL_SET {

inline constexpr int frequencies = Tile::rows / 2;
inline constexpr int full_turn = 4 * frequencies;  // Angles count these parts of a circle.

/// Splits a remainder modulo x^Size - w^2 into those modulo x^(Size / 2) - w and x^(Size / 2) + w,
/// and so on down to single values. w^2 lies at `Angle`.
template <bool Transposed, int Size = frequencies, int Angle = full_turn / 4>
[[gnu::always_inline]] inline void butterflies(Floats* real, Floats* imaginary) {
  if constexpr (Size > 1) {
    constexpr int half = Size / 2;
    constexpr double radians = std::numbers::pi * Angle / full_turn;
    const auto cosine = static_cast<float>(__builtin_cos(radians));
    const auto sine = static_cast<float>(__builtin_sin(radians));
    if constexpr (!Transposed) {
      unrolled<half>([&](int j) {
        const Floats a = cosine * real[half + j] - sine * imaginary[half + j];
        const Floats b = sine * real[half + j] + cosine * imaginary[half + j];
        real[half + j] = real[j] - a;
        imaginary[half + j] = imaginary[j] - b;
        real[j] += a;
        imaginary[j] += b;
      });
    }
    butterflies<Transposed, half, Angle / 2>(real, imaginary);
    butterflies<Transposed, half, (Angle + full_turn) / 2>(real + half, imaginary + half);
    if constexpr (Transposed) {
      unrolled<half>([&](int j) {
        const Floats a = real[j] - real[half + j];
        const Floats b = imaginary[j] - imaginary[half + j];
        real[j] += real[half + j];
        imaginary[j] += imaginary[half + j];
        real[half + j] = cosine * a + sine * b;
        imaginary[half + j] = cosine * b - sine * a;
      });
    }
  }
}

[[gnu::always_inline]] inline bool has_row(const Tile& tile, int row) {
  return static_cast<unsigned>(row - tile.first) < static_cast<unsigned>(tile.count);
}

[[gnu::flatten]] inline void spread(const Tile& tile, const float* rows, float* planes) {
  const Tile p = tile;
  for (int column = 0; column < p.width; column += lanes) {
    Floats values[Tile::rows];
    Stride at = column - p.first * p.row;
    unrolled<Tile::rows>([&](int j) {
      values[j] = has_row(p, j) ? load(rows + at) : Floats{};
      at += p.row;
    });
    butterflies<false>(values, values + frequencies);
    at = column;
    unrolled<frequencies>([&](int f) {
      store(planes + at, values[f]);
      store(planes + at + p.plane, values[frequencies + f]);
      store(planes + at + 2 * p.plane, values[f] + values[frequencies + f]);
      at += 3 * p.plane;
    });
  }
}

[[gnu::flatten]] inline void gather(const Tile& tile, const float* planes, const float* bias,
                                    float* rows) {
  const Tile p = tile;
  for (int column = 0; column < p.width; column += lanes) {
    Floats values[Tile::rows];
    Stride at = column;
    unrolled<frequencies>([&](int f) {
      const Floats both = load(planes + at + 2 * p.plane);
      values[f] = load(planes + at) + both;
      values[frequencies + f] = load(planes + at + p.plane) + both;
      at += 3 * p.plane;
    });
    butterflies<true>(values, values + frequencies);
    at = column - p.first * p.row;
    unrolled<Tile::rows>([&](int j) {
      if (has_row(p, j)) {
        store(rows + at, values[j] + load(bias != nullptr ? bias + column : rows + at));
      }
      at += p.row;
    });
  }
}

[[gnu::flatten]] inline void drop_noise(float* planes, Stride plane, float* taps, int count,
                                        int width) {
  constexpr float rounding_error = 0x1p-21F;  // A bound, against a column's largest plane.
  const auto magnitude = [](Floats value) { return maximum(value, -value); };
  for (int column = 0; column < width; column += lanes) {
    Floats largest{};
    for (int p = 0; p < Tile::planes; ++p) {
      float* const at = planes + p * plane + column;
      largest = maximum(largest, magnitude(load(at)));
      store(at, Floats{});
    }
    for (Stride tap = 0; tap < count; ++tap) {
      float* const at = taps + tap * width + column;
      store(at, magnitude(load(at)) < rounding_error * largest ? Floats{} : load(at));
    }
  }
}

}  // namespace locusfit::kernels::KERNEL_SET
