#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "kernels/host_device.hpp"
#include "kernels/kernels.hpp"

/// Pure compute on a GPU. Every pointer is to device memory, and every function only puts work on
/// its stream. No kernel uses an atomic, so results are bitwise repeatable.
namespace locusfit::kernels::cuda {

/// [samples, steps, channels], with channels contiguous.
struct Steps {
  float* data;
  Stride sample;
  int row;

  LOCUSFIT_HOST_DEVICE float& operator()(int n, int step, int channel) const {
    return data[n * sample + Stride{step} * row + channel];
  }
};

/// Bias, max-pool, ReLU and dropout after a stage's weights.
struct Activation {
  Pooling pooling;  // Its rows are not padded, and its key is not used.
  int samples;
  int stage;
  const float* bias;          // May be null.
  const std::uint32_t* keys;  // [samples]
  /// [samples, pooled steps, channels]: the maximum's place in its pool, or -1 where nothing
  /// passes. Without it there is no dropout.
  std::int16_t* routes;
  Steps output;
};

void activate(cudaStream_t stream, const Activation& activation, Steps raw);
void activate_backward(cudaStream_t stream, const Activation& activation, Steps d_output,
                       Steps d_raw);

/// The geometry of a first-layer convolution, or of a mean.
struct Sweep {
  int samples, steps, length, stride, padding, width;
};

/// A convolution over bases. Its weights are [length, 4, width].
struct BaseConv : Sweep {
  static constexpr int part_steps = 256;

  const Base* bases;  // [samples, window]
  int window;

  [[nodiscard]] int parts() const { return (steps + part_steps - 1) / part_steps; }
};

/// Looks the bases up, adds `tracks` (unless null) from channel `track_first` on, and activates.
void look_up_and_activate(cudaStream_t stream, const BaseConv& conv, const float* weight,
                          Steps tracks, int track_first, const Activation& activation);
/// The weights' gradient is the sum of the rows of `partials`, [samples * parts, weights].
void look_up_backward(cudaStream_t stream, const BaseConv& conv, Steps d_raw, float* partials);

/// A look-up of words of `length` bases in a table [4^length, width]. `words` is working memory,
/// [samples, steps], which the backward pass reads.
void embed_and_activate(cudaStream_t stream, const BaseConv& conv, const float* table,
                        std::int32_t* words, const Activation& activation);
void embed_backward(cudaStream_t stream, const BaseConv& conv, const std::int32_t* words,
                    const float* d_raw, float* d_table);

/// The mean of each `length` steps.
void average_and_activate(cudaStream_t stream, const Sweep& sweep, Steps input,
                          const Activation& activation);
void average_backward(cudaStream_t stream, const Sweep& sweep, int input_steps, Steps d_raw,
                      Steps d_input);

/// A convolution over piecewise constant tracks. Its weights are [tracks, length, width]. For the
/// lists, see PackedBatch.
struct RunConv : Sweep {
  int tracks;
  const Run* runs;
  const std::int32_t *run_windows, *window_starts, *by_track, *track_starts;
};

/// `sums` is working memory, [tracks, length + 1, width].
void convolve_runs(cudaStream_t stream, const RunConv& conv, const float* weight, float* sums,
                   Steps raw);
/// `sums` is working memory, [samples, steps + 1, width].
void convolve_runs_backward(cudaStream_t stream, const RunConv& conv, Steps d_raw, float* sums,
                            float* d_weight);

/// Both directions of an LSTM over whole sequences.
struct Recurrence {
  static constexpr int max_units = 256;

  int samples, steps, units;
  const float* weight;  // [2, 4 gates, units, units]
  const float* bias;    // [2, 4, units]
  /// [samples, steps, 2, 4, units]: the projected input. Training replaces it by the activations,
  /// and then by the gradient of the projected input.
  float* gates;
  // [samples, steps, 2, units] each, and null unless training.
  float* cells;
  float* previous_hidden;
  /// Whether the result is the last cell states, [samples, 2, units], in place of the hidden
  /// states, [samples, steps, 2, units].
  bool ends_only;
};

void recur(cudaStream_t stream, const Recurrence& lstm, float* result);
void recur_backward(cudaStream_t stream, const Recurrence& lstm, const float* d_result);

/// sums[j] = sum_i matrix[i, j], with `sum_rows_scratch` floats of working memory.
void sum_rows(cudaStream_t stream, const float* matrix, Stride rows, int width, float* scratch,
              float* sums);
std::size_t sum_rows_scratch(Stride rows, int width);

/// Rearranges weights [width, depth], whose input rows start `advance` apart, into those of the
/// transposed convolution: [advance, overlap, width], where overlap is depth / advance rounded up.
void flip_weights(cudaStream_t stream, const float* weight, int width, int depth, int advance,
                  float* flipped);

/// Doubles of working memory for a sum over a whole array.
inline constexpr int total_scratch = 65;

/// With a positive `clip_norm`, first scales a longer gradient down. `average` may be null.
void adam(cudaStream_t stream, const AdamUpdate& update, double clip_norm, int count,
          const float* gradient, float* parameters, float* mean, float* variance, float* average,
          double* scratch);

}  // namespace locusfit::kernels::cuda
