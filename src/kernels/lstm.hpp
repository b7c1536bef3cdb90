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

/// Separate passes keep each one's chain of dependent instructions short.
inline void lstm_step(const LstmStep& step, Strided hidden, Strided output) {
  const LstmStep p = step;
  for (int j = 0; j < p.gate_width; j += lanes) {
    // The candidate takes tanh in place of the sigmoid.
    const Ints column = lane_numbers() + j;
    const Floats scale = (column >= 2 * p.units) & (column < 3 * p.units) ? splat(2) : splat(1);
    for (int row = 0; row < p.rows; ++row) {
      float* const gate = p.gates + row * p.gate_width + j;
      store(gate, scale * sigmoid(scale * load(gate)) + (1 - scale));
    }
  }
  for (int j = 0; j < p.width; j += lanes) {
    const Ints exists = lane_numbers() + j < p.units;
    for (int row = 0; row < p.rows; ++row) {
      const float* const gates = p.gates + row * p.gate_width + j;
      const int at = row * p.width + j;
      const Floats cell = load(gates + p.units) * load(p.previous_cell + at) +
                          load(gates) * load(gates + 2 * p.units);
      store(p.cell + at, exists ? cell : Floats{});
    }
  }
  for (int row = 0; row < p.rows; ++row) {
    for (int j = 0; j < p.width; j += lanes) {
      const Floats state = load(p.gates + row * p.gate_width + 3 * p.units + j) *
                           tanh(load(p.cell + row * p.width + j));
      store(hidden.data + row * hidden.row + j, state);
      if (output.data != nullptr) store(output.data + row * output.row + j, state);
    }
  }
}

inline void lstm_step_backward(const LstmStep& step, const float* d_hidden, Strided d_output,
                               float* d_cell, Strided d_gates) {
  const LstmStep p = step;
  for (int row = 0; row < p.rows; ++row) {
    for (int j = 0; j < p.width; j += lanes) {
      const float* const gates = p.gates + row * p.gate_width + j;
      const int at = row * p.width + j;
      const Floats input = load(gates);
      const Floats forget = load(gates + p.units);
      const Floats candidate = load(gates + 2 * p.units);
      const Floats output = load(gates + 3 * p.units);
      const Floats squashed = tanh(load(p.cell + at));
      Floats from_hidden = load(d_hidden + at);
      if (d_output.data != nullptr) from_hidden += load(d_output.data + row * d_output.row + j);
      from_hidden *= output;
      const Floats cell = load(d_cell + at) + from_hidden * (1 - squashed * squashed);
      const auto write = [&](int gate, Floats slope) {
        store_first(p.units - j, d_gates.data + row * d_gates.row + gate * p.units + j, slope);
      };
      write(0, cell * candidate * input * (1 - input));
      write(1, cell * load(p.previous_cell + at) * forget * (1 - forget));
      write(2, cell * input * (1 - candidate * candidate));
      write(3, from_hidden * squashed * (1 - output));
      store(d_cell + at, cell * forget);
    }
  }
}

}  // namespace locusfit::kernels::KERNEL_SET
