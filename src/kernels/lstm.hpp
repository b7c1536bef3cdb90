#pragma once

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// The element-wise half of an LSTM step.
namespace locusfit::kernels::KERNEL_SET {

/// Within about 2e-7. Splits e^-x into 2^n * e^r with |r| <= ln(2) / 2, and sums e^r's series.
[[gnu::always_inline]] inline Floats sigmoid(Floats x) {
  constexpr float ln2 = 0.69314718F;
  constexpr float round_to_integer = 0x1.8p23F;  // Adding it leaves n in the lowest bits.
  const Floats power = maximum(splat(-30), minimum(splat(30), -x));
  const Floats shifted = power * (1 / ln2) + round_to_integer;
  const Floats r = power - (shifted - round_to_integer) * ln2;
  const Floats r2 = r * r;
  const Floats tail = (r * (1.0F / 120) + 1.0F / 24) + r2 * (1.0F / 720);
  const Floats series = (r + 1) + r2 * ((r * (1.0F / 6) + 0.5F) + r2 * tail);
  const auto scale =
      reinterpret_cast<Floats>((reinterpret_cast<Words>(shifted) << 23) + (127U << 23));
  return 1 / (series * scale + 1);
}

[[gnu::always_inline]] inline Floats tanh(Floats x) { return 2 * sigmoid(x + x) - 1; }

inline void lstm_step(const LstmStep& step, float* hidden) {
  const LstmStep p = step;
  for (int row = 0; row < p.rows; ++row) {
    for (int j = 0; j < p.width; j += lanes) {
      float* const gates = p.gates + 4 * row * p.width + j;
      const int at = row * p.width + j;
      const Floats input = sigmoid(load(gates));
      const Floats forget = sigmoid(load(gates + p.width));
      const Floats candidate = tanh(load(gates + 2 * p.width));
      const Floats output = sigmoid(load(gates + 3 * p.width));
      store(gates, input);
      store(gates + p.width, forget);
      store(gates + 2 * p.width, candidate);
      store(gates + 3 * p.width, output);
      store(p.cell + at, forget * load(p.previous_cell + at) + input * candidate);
    }
  }
  // A second pass keeps each pass's chain of dependent instructions short.
  for (int row = 0; row < p.rows; ++row) {
    for (int j = 0; j < p.width; j += lanes) {
      const int at = row * p.width + j;
      store(hidden + at, load(p.gates + (4 * row + 3) * p.width + j) * tanh(load(p.cell + at)));
    }
  }
}

inline void lstm_step_backward(const LstmStep& step, const float* d_hidden, float* d_cell) {
  const LstmStep p = step;
  for (int row = 0; row < p.rows; ++row) {
    for (int j = 0; j < p.width; j += lanes) {
      float* const gates = p.gates + 4 * row * p.width + j;
      const int at = row * p.width + j;
      const Floats input = load(gates);
      const Floats forget = load(gates + p.width);
      const Floats candidate = load(gates + 2 * p.width);
      const Floats output = load(gates + 3 * p.width);
      const Floats squashed = tanh(load(p.cell + at));
      const Floats from_hidden = load(d_hidden + at) * output;
      const Floats cell = load(d_cell + at) + from_hidden * (1 - squashed * squashed);
      store(gates, cell * candidate * input * (1 - input));
      store(gates + p.width, cell * load(p.previous_cell + at) * forget * (1 - forget));
      store(gates + 2 * p.width, cell * input * (1 - candidate * candidate));
      store(gates + 3 * p.width, from_hidden * squashed * (1 - output));
      store(d_cell + at, cell * forget);
    }
  }
}

}  // namespace locusfit::kernels::KERNEL_SET
