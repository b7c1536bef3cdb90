// A persistent LSTM: one block takes one direction of one sample through all its steps, with one
// barrier a step. A thread is one gate of one unit. The four gates of a unit are neighbouring
// lanes, which meet by shuffles, and the state that all units need is in shared memory.

#include "kernels/cuda/launch.cuh"

namespace locusfit::kernels::cuda {
namespace {

constexpr int input_gate = 0, forget_gate = 1, cell_gate = 2, output_gate = 3;

/// Steps by which loads from global memory run ahead of their use, to hide their latency.
constexpr int lookahead = 4;

__device__ float sigmoid(float x) { return __fdividef(1, 1 + __expf(-x)); }
__device__ float tanh_of(float x) { return 2 * sigmoid(2 * x) - 1; }

/// Where a thread stands. Its `index`th step is counted in the direction's own order.
struct Seat {
  int steps, units, sample, direction, unit, gate;
  bool real;  // Others only fill the last warp.

  __device__ explicit Seat(const Recurrence& lstm)
      : steps(lstm.steps),
        units(lstm.units),
        sample(blockIdx.x / 2),
        direction(blockIdx.x % 2),
        unit(threadIdx.x / 4),
        gate(threadIdx.x % 4),
        real(unit < units) {}

  __device__ Stride row(int index) const {
    return (Stride{sample} * steps + (direction == 0 ? index : steps - 1 - index)) * 2 + direction;
  }
  __device__ Stride state_at(int index) const { return row(index) * units + unit; }
  __device__ Stride gate_at(int index) const { return (row(index) * 4 + gate) * units + unit; }
  __device__ Stride end_at() const { return Stride{blockIdx.x} * units + unit; }
  __device__ bool has(int index) const { return real && index >= 0 && index < steps; }
  /// Of this gate's [units, units] matrix.
  __device__ int matrix() const { return (direction * 4 + gate) * units * units; }
};

/// `value` as the lane of one gate of this unit holds it.
__device__ float from_gate(float value, int gate) { return __shfl_sync(all_lanes, value, gate, 4); }

/// A thread's row or column of the recurrent weights. It is held in registers, unless there are too
/// many units for that; then it is read through the cache.
template <int Units>
class Weights {
 public:
  __device__ Weights(const Seat& seat, const float* first, int gap)
      : first_(first), gap_(gap), count_(seat.real ? seat.units : 0) {
    if constexpr (held) {
#pragma unroll
      for (int j = 0; j < Units; ++j) values_[j] = j < count_ ? first[j * gap] : 0;
    }
  }

  /// With a vector that has zeros beyond the last unit.
  __device__ float dot(const float4* vector) const {
    float4 sums{};
    if constexpr (held) {
#pragma unroll
      for (int j = 0; j < Units; j += 4) {
        const float4 four = vector[j / 4];
        sums.x += values_[j] * four.x;
        sums.y += values_[j + 1] * four.y;
        sums.z += values_[j + 2] * four.z;
        sums.w += values_[j + 3] * four.w;
      }
    } else {
      const auto* const values = reinterpret_cast<const float*>(vector);
      for (int j = 0; j < count_; ++j) sums.x += first_[j * gap_] * values[j];
    }
    return (sums.x + sums.y) + (sums.z + sums.w);
  }

 private:
  static constexpr bool held = Units < Recurrence::max_units;
  const float* first_;
  int gap_;
  int count_;
  float values_[held ? Units : 1];
};

/// Clears a block's shared array.
template <typename Array>
__device__ void clear(Array& array) {
  auto* const values = reinterpret_cast<float*>(&array);
  for (unsigned i = threadIdx.x; i < sizeof array / sizeof(float); i += blockDim.x) values[i] = 0;
  __syncthreads();
}

/// Calls `step(index, load(index))` for each index below `count`, loading well ahead.
template <typename Load, typename Step>
__device__ void pipelined(int count, const Load& load, const Step& step) {
  decltype(load(0)) loaded[lookahead];
#pragma unroll
  for (int j = 0; j < lookahead; ++j) loaded[j] = load(j);
  for (int first = 0; first < count; first += lookahead) {
#pragma unroll
    for (int j = 0; j < lookahead; ++j) {
      if (first + j >= count) continue;
      const auto current = loaded[j];
      loaded[j] = load(first + j + lookahead);
      step(first + j, current);
    }
  }
}

template <int Units>
__global__ void __launch_bounds__(4 * Units, 1) recur_kernel(Recurrence lstm, float* result) {
  __shared__ float4 states[2][Units / 4];  // A step reads one and writes the other.
  const Seat seat(lstm);
  const Weights<Units> weights(seat, lstm.weight + seat.matrix() + seat.unit * seat.units, 1);
  const float bias =
      seat.real ? lstm.bias[(seat.direction * 4 + seat.gate) * seat.units + seat.unit] : 0;
  const float stretch = seat.gate == cell_gate ? 2 : 1;  // Makes a tanh of the sigmoid.
  float cell = 0;
  float hidden = 0;
  clear(states);
  const auto load = [&](int index) {
    return seat.has(index) ? lstm.gates[seat.gate_at(index)] : 0;
  };
  pipelined(seat.steps, load, [&](int index, float projected) {
    const float sum = projected + bias + weights.dot(states[index % 2]);
    const float mine = stretch * sigmoid(stretch * sum) - (stretch - 1);
    const float previous = hidden;
    const float kept = from_gate(mine, forget_gate) * cell;
    const float admitted = from_gate(mine, input_gate);
    cell = kept + admitted * from_gate(mine, cell_gate);
    hidden = from_gate(mine, output_gate) * tanh_of(cell);
    if (seat.real) {  // The four lanes share out the stores.
      if (seat.gate == 0) reinterpret_cast<float*>(states[1 - index % 2])[seat.unit] = hidden;
      if (seat.gate == 1 && !lstm.ends_only) result[seat.state_at(index)] = hidden;
      if (lstm.cells != nullptr) {
        lstm.gates[seat.gate_at(index)] = mine;
        if (seat.gate == 2) lstm.cells[seat.state_at(index)] = cell;
        if (seat.gate == 3) lstm.previous_hidden[seat.state_at(index)] = previous;
      }
    }
    __syncthreads();
  });
  if (lstm.ends_only && seat.real && seat.gate == 0) result[seat.end_at()] = cell;
}

/// What the backward pass reads for one step.
struct Saved {
  float gate, previous_cell, d_hidden;
};

template <int Units>
__global__ void __launch_bounds__(4 * Units, 1)
    recur_backward_kernel(Recurrence lstm, const float* d_result) {
  __shared__ float4 slopes[2][4][Units / 4 + 1];  // The padding puts each gate on its own banks.
  const Seat seat(lstm);
  const Weights<Units> weights(seat, lstm.weight + seat.matrix() + seat.unit, seat.units);
  const int last = seat.steps - 1;
  float cell = seat.real ? lstm.cells[seat.state_at(last)] : 0;
  float d_cell = seat.real && lstm.ends_only ? d_result[seat.end_at()] : 0;
  clear(slopes);
  const auto load = [&](int back) {
    const int index = last - back;
    if (!seat.has(index)) return Saved{};
    return Saved{lstm.gates[seat.gate_at(index)],
                 index > 0 ? lstm.cells[seat.state_at(index - 1)] : 0,
                 lstm.ends_only ? 0 : d_result[seat.state_at(index)]};
  };
  pipelined(seat.steps, load, [&](int back, Saved saved) {
    float d_hidden = weights.dot(slopes[back % 2][seat.gate]);
    d_hidden += __shfl_xor_sync(all_lanes, d_hidden, 1);
    d_hidden += __shfl_xor_sync(all_lanes, d_hidden, 2);
    d_hidden += saved.d_hidden;
    const float mine = saved.gate;
    const float partner = __shfl_xor_sync(all_lanes, mine, input_gate ^ cell_gate);
    const float squashed = tanh_of(cell);
    d_cell += d_hidden * from_gate(mine, output_gate) * (1 - squashed * squashed);
    const float d_mine = seat.gate == output_gate   ? d_hidden * squashed
                         : seat.gate == forget_gate ? d_cell * saved.previous_cell
                                                    : d_cell * partner;
    const float slope = d_mine * (seat.gate == cell_gate ? 1 - mine * mine : mine * (1 - mine));
    d_cell *= from_gate(mine, forget_gate);
    cell = saved.previous_cell;
    if (seat.real) {
      reinterpret_cast<float*>(slopes[1 - back % 2][seat.gate])[seat.unit] = slope;
      lstm.gates[seat.gate_at(last - back)] = slope;
    }
    __syncthreads();
  });
}

/// Launches `kernel_for(size)`, for the smallest compiled size that holds the units.
template <typename KernelFor, typename Result>
void launch_sized(cudaStream_t stream, const Recurrence& lstm, const KernelFor& kernel_for,
                  Result* result) {
  const auto threads = static_cast<int>(divide_up(4 * lstm.units, warp_size) * warp_size);
  const auto attempt = [&](auto size) {
    if (lstm.units > size) return false;
    launch(stream, Stride{2} * lstm.samples, threads, kernel_for(size), lstm, result);
    return true;
  };
  attempt(std::integral_constant<int, 32>()) || attempt(std::integral_constant<int, 48>()) ||
      attempt(std::integral_constant<int, 64>()) || attempt(std::integral_constant<int, 96>()) ||
      attempt(std::integral_constant<int, Recurrence::max_units>());
}

}  // namespace

void recur(cudaStream_t stream, const Recurrence& lstm, float* result) {
  launch_sized(stream, lstm, [](auto size) { return recur_kernel<decltype(size)::value>; }, result);
}

void recur_backward(cudaStream_t stream, const Recurrence& lstm, const float* d_result) {
  launch_sized(
      stream, lstm, [](auto size) { return recur_backward_kernel<decltype(size)::value>; },
      d_result);
}

}  // namespace locusfit::kernels::cuda
