#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/sequence.hpp"

/// Pure compute on the CPU. Matrices are row-major, strides count floats, and every `width` and
/// `columns` is a multiple of the kernel set's `lanes`. No kernel allocates or starts a thread.
namespace locusfit::kernels {

using Stride = std::ptrdiff_t;

/// Memory that will be needed soon. Products fetch it bit by bit, while the memory bus is idle.
struct Upcoming {
  const float* next = nullptr;
  Stride floats = 0;
};

/// c[i, j] = add[i, j] + sum_k a[i, k] * b[k, j]. Rows of `a` may overlap, which makes the product
/// a convolution. So may rows of `c` if `add` is `c`, which makes it the transposed one.
struct Product {
  int rows, columns, depth;
  const float* a;
  Stride a_row, a_depth;
  const float* b;  // b[k, j] is b[j / panel * b_panel + k * b_depth + j % panel].
  Stride b_depth, b_panel;
  const float* add;  // Null for zero. A bias has `add_row` 0.
  Stride add_row;
  float* c;
  Stride c_row;
  Upcoming* upcoming;  // May be null.
};

/// One non-zero of a sparse matrix: it scales the source row that starts at `offset`.
struct Entry {
  std::int32_t offset;
  float value;
};

/// List i is entries[i * capacity, i * capacity + counts[i]).
struct EntryLists {
  Entry* entries;
  int* counts;
  int capacity;
};

/// Max-pool, ReLU and dropout over one sample's [steps, width] matrix.
struct Pooling {
  int steps, pooled_steps, width;
  int size, stride;
  bool relu;
  float dropout;
  std::uint32_t key;            // See dropout.hpp.
  int channels;                 // Without padding.
  const std::int32_t* channel;  // [width]: each column's channel.
};

/// A convolution over bases. One table row holds the summed weights of three consecutive taps.
struct Lookup {
  static constexpr int taps = 3;
  static constexpr int codes = 125;  // Three letters of ACGTN.

  int steps, stride, width;
  int tables;                // Each is [codes, width].
  const std::uint8_t* code;  // code[p] spells the padded bases p, p + 1, p + 2 in base 5.
  Stride row;                // Of the output.
};

/// A convolution over piecewise constant tracks. Row j + stride - 1 of a track's table is the sum
/// of taps [j, j + stride): what an edge adds to the output from one step to the next.
struct RunEdges {
  int steps, length, stride, padding, width;
  const Run* runs;
  std::size_t count;
  Stride row;  // Of the output.
};

/// Consecutive steps of a convolution's input or output, and their Fourier transform. Each of the
/// 16 frequencies has three planes: the real part, the imaginary part and their sum.
struct Tile {
  static constexpr int rows = 32;
  static constexpr int planes = 48;

  int first, count;  // Only rows [first, first + count) exist, and pointers are to row `first`.
  int width;
  Stride row, plane;
};

/// One time step of `rows` sequences. A row of gates is [4 (i, f, g, o), units], padded to whole
/// vectors only at its end; one vector past the last row must be readable. A row of states is
/// padded with zeros to `width`.
struct LstmStep {
  int rows, units, width, gate_width;
  float* gates;                // [rows, gate_width]
  const float* previous_cell;  // [rows, width]; may be `cell`.
  float* cell;
};

/// Rows that start `row` floats apart.
struct Strided {
  float* data;
  Stride row;
};

/// One AdamW update, with bias correction folded into `step_size` and `variance_scale`.
struct AdamUpdate {
  float gradient_scale, beta1, beta2, epsilon, step_size, variance_scale, keep, average_rate;
};

struct KernelSet {
  const char* name;
  int lanes;  // Floats in a vector.
  int panel;  // Columns in a panel of Product::b.
  int tile_rows;

  void (*multiply)(const Product&);
  /// The same where each 32-bit word of `a` and `b` holds two consecutive depths as bf16.
  void (*multiply_bf16)(const Product&);
  void (*round_to_bf16)(const float* values, std::size_t count, float* pairs);
  /// pairs[i, j] holds matrix[2 i, j] and matrix[2 i + 1, j] as bf16. An odd row pairs with zeros.
  void (*pair_rows)(const float* matrix, int rows, int width, Stride row, float* pairs,
                    Stride pair_row);
  /// The product for a few columns, any number of them: b[k, j] is b[j * b_panel + k].
  void (*multiply_narrow)(const Product&);
  /// to[j, i] = from[i, j], where `rows` too is a multiple of the lanes.
  void (*transpose)(const float* from, int rows, int width, Stride row, float* to, Stride to_row);
  /// sums[j] += sum_i matrix[i, j]
  void (*add_column_sums)(const float* matrix, int rows, int width, Stride row, float* sums);

  /// Transforms a tile's rows into its planes.
  void (*spread)(const Tile&, const float* rows, float* planes);
  /// The transpose of `spread`, plus `bias`. Without a bias it adds to the rows.
  void (*gather)(const Tile&, const float* planes, const float* bias, float* rows);
  /// Zeroes `planes`, and those values of `taps` [count, width], which were summed from them, that
  /// are no larger than that sum's rounding error.
  void (*drop_noise)(float* planes, Stride plane, float* taps, int count, int width);

  /// Lists a contiguous matrix's non-zeros by row (offset: column * column_scale) and by column
  /// (offset: row * row_scale). Returns false, with no lists, if there are more than `limit`.
  bool (*list_nonzeros)(const float* matrix, int rows, int width, int limit, int row_scale,
                        int column_scale, const EntryLists& by_row, const EntryLists& by_column);
  /// target[i, :width] += sum over list i of value * source[offset, offset + width)
  void (*add_listed_rows)(const EntryLists& lists, int count, const float* source, int width,
                          float* target, Stride target_row);

  /// `route` [pooled_steps, width] gets the maximum's place in its pool, or -1 where nothing
  /// passes. Without it there is no dropout.
  void (*activate)(const Pooling&, const float* raw, float* output, std::int16_t* route);
  void (*activate_backward)(const Pooling&, const float* d_output, const std::int16_t* route,
                            float* d_raw);

  /// output = add + bias + the looked-up rows. `add` is null or `output`.
  void (*look_up)(const Lookup&, const float* tables, const float* bias, const float* add,
                  float* output);
  void (*look_up_backward)(const Lookup&, const float* d_output, float* d_tables);
  /// `activate_backward`, the bias's gradient and `look_up_backward` in one, which visits only the
  /// pools' maxima.
  void (*look_up_backward_pooled)(const Lookup&, const Pooling&, const float* d_output,
                                  const std::int16_t* route, float* d_tables, float* d_bias);
  /// `output` must be zero. Tables are [tracks, length + stride - 1, width].
  void (*convolve_runs)(const RunEdges&, const float* tables, float* output);
  /// Overwrites `d_output`.
  void (*convolve_runs_backward)(const RunEdges&, float* d_output, float* d_tables);

  /// Replaces the gates' inputs by their activations, and writes the cell and hidden states. The
  /// latter go to `output` too, unless that is null.
  void (*lstm_step)(const LstmStep&, Strided hidden, Strided output);
  /// Writes the gradient of the gates' inputs. That of the hidden state is `d_hidden` plus, unless
  /// it is null, `d_output`. `d_cell` moves one step back.
  void (*lstm_step_backward)(const LstmStep&, const float* d_hidden, Strided d_output,
                             float* d_cell, Strided d_gates);

  /// `average` may be null.
  void (*adam)(const AdamUpdate&, std::size_t count, const float* gradient, float* parameters,
               float* mean, float* variance, float* average);
};

/// The sets that this CPU can run, fastest first.
std::vector<const KernelSet*> available_sets();

/// The fastest, or the one that the environment variable LOCUSFIT_KERNELS names.
const KernelSet& default_set();

}  // namespace locusfit::kernels
