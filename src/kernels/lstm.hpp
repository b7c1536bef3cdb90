#pragma once

#include <numbers>

#include "kernels/kernels.hpp"
#include "kernels/vector.hpp"

/// The element-wise half of an LSTM step.
namespace locusfit::kernels::KERNEL_SET {

/// A sigmoid is one long chain of dependent instructions, so those of several rows are interleaved.
inline constexpr int interleaved_rows = lanes == 16 ? 6 : 4;

/// Replaces each x by s / (1 + e^(-s x)) + 1 - s: its sigmoid where s is 1 and its tanh where s is
/// 2, within about 2e-7. Splits the power into 2^n * 2^r with |r| <= 1/2.
template <int Count>
[[gnu::always_inline]] inline void squash(Floats (&x)[Count], Floats s) {
  // With a last coefficient of 1, these give 2^r with the least relative error.
  constexpr float coefficients[] = {0.00132647352F, 0.00967151753F, 0.0555073377F, 0.24022242F,
                                    0.693146978F};
  constexpr float round_to_integer = 0x1.8p23F + 127;  // Leaves n's exponent in the lowest bits.
  const Floats slope = s * std::numbers::log2e_v<float>;
  Floats shifted[Count];
  Floats series[Count];
  unrolled<Count>([&](int i) { x[i] = maximum(splat(-44), x[i] * slope); });
  unrolled<Count>([&](int i) { x[i] = maximum(splat(-44), -x[i]); });
  unrolled<Count>([&](int i) { shifted[i] = x[i] + round_to_integer; });
  unrolled<Count>([&](int i) { x[i] -= shifted[i] - round_to_integer; });
  unrolled<Count>([&](int i) { series[i] = x[i] * coefficients[0] + coefficients[1]; });
  unrolled<4>([&](int k) {
    unrolled<Count>(
        [&](int i) { series[i] = series[i] * x[i] + (k < 3 ? coefficients[k + 2] : 1); });
  });
  unrolled<Count>([&](int i) {
    x[i] = series[i] * reinterpret_cast<Floats>(reinterpret_cast<Words>(shifted[i]) << 23) + 1;
  });
  unrolled<Count>([&](int i) { x[i] = s / x[i]; });
  unrolled<Count>([&](int i) { x[i] += 1 - s; });
}

[[gnu::flatten]] inline void lstm_step(const LstmStep& step, Strided hidden, Strided output) {
  const LstmStep p = step;
  for_each_row_tile<interleaved_rows>(p.rows, [&](auto rows, int first) {
    const auto gate = [&](int i, int column) {
      return p.gates + (first + i) * p.gate_width + column;
    };
    Floats values[rows];
    for (int j = 0; j < p.gate_width; j += lanes) {
      const Ints column = lane_numbers() + j;
      const Ints is_candidate = (column >= 2 * p.units) & (column < 3 * p.units);
      unrolled<rows>([&](int i) { values[i] = load(gate(i, j)); });
      squash(values, is_candidate ? splat(2) : splat(1));
      unrolled<rows>([&](int i) { store(gate(i, j), values[i]); });
    }
    for (int j = 0; j < p.width; j += lanes) {
      const Ints exists = lane_numbers() + j < p.units;
      unrolled<rows>([&](int i) {
        const int at = (first + i) * p.width + j;
        const Floats cell = load(gate(i, p.units + j)) * load(p.previous_cell + at) +
                            load(gate(i, j)) * load(gate(i, 2 * p.units + j));
        values[i] = exists ? cell : Floats{};
        store(p.cell + at, values[i]);
      });
      squash(values, splat(2));
      unrolled<rows>([&](int i) {
        const Floats state = load(gate(i, 3 * p.units + j)) * values[i];
        store(hidden.data + (first + i) * hidden.row + j, state);
        if (output.data != nullptr) store(output.data + (first + i) * output.row + j, state);
      });
    }
  });
}

[[gnu::flatten]] inline void lstm_step_backward(const LstmStep& step, const float* d_hidden,
                                                Strided d_output, float* d_cell, Strided d_gates) {
  const LstmStep p = step;
  for_each_row_tile<interleaved_rows>(p.rows, [&](auto rows, int first) {
    for (int j = 0; j < p.width; j += lanes) {
      Floats squashed[rows];
      unrolled<rows>([&](int i) { squashed[i] = load(p.cell + (first + i) * p.width + j); });
      squash(squashed, splat(2));
      unrolled<rows>([&](int i) {
        const int row = first + i;
        const float* const gates = p.gates + row * p.gate_width + j;
        const int at = row * p.width + j;
        const Floats input = load(gates);
        const Floats forget = load(gates + p.units);
        const Floats candidate = load(gates + 2 * p.units);
        const Floats output = load(gates + 3 * p.units);
        Floats from_hidden = load(d_hidden + at);
        if (d_output.data != nullptr) from_hidden += load(d_output.data + row * d_output.row + j);
        from_hidden *= output;
        const Floats cell = load(d_cell + at) + from_hidden * (1 - squashed[i] * squashed[i]);
        const auto write = [&](int gate, Floats slope) {
          store_first(p.units - j, d_gates.data + row * d_gates.row + gate * p.units + j, slope);
        };
        write(0, cell * candidate * input * (1 - input));
        write(1, cell * load(p.previous_cell + at) * forget * (1 - forget));
        write(2, cell * input * (1 - candidate * candidate));
        write(3, from_hidden * squashed[i] * (1 - output));
        store(d_cell + at, cell * forget);
      });
    }
  });
}

}  // namespace locusfit::kernels::KERNEL_SET
