#pragma once

#include <algorithm>
#include <memory>

#include "engine/cuda/blas.hpp"
#include "engine/packed_batch.hpp"
#include "kernels/cuda/kernels.hpp"

namespace locusfit::cuda {

using kernels::cuda::Steps;

/// What all operators of a network share. A network is for one batch size.
struct Context {
  const Blas& blas;
  cudaStream_t stream;
  int samples;
  bool training;
  std::size_t scratch_size = 0;
  Array<float> scratch;

  [[nodiscard]] Array<float> array(std::size_t count) const { return {count, stream}; }
  /// Empty unless training.
  [[nodiscard]] Array<float> for_training(std::size_t count) const {
    return array(training ? count : 0);
  }

  /// An operator announces each sum of rows while it is constructed.
  void expect_sum(Stride rows, std::size_t width) {
    if (!training) return;
    scratch_size =
        std::max(scratch_size, kernels::cuda::sum_rows_scratch(rows, static_cast<int>(width)));
  }
  void sum_rows(const float* matrix, Stride rows, std::size_t width, float* sums) const {
    kernels::cuda::sum_rows(stream, matrix, rows, static_cast<int>(width), scratch.data(), sums);
  }
};

/// Contiguous [samples, steps, channels].
inline Steps steps_of(const Array<float>& array, Shape shape) {
  return {array.data(), Stride{shape.steps} * shape.channels, shape.channels};
}

/// A stage's weights at work. It owns the memory on either side of them, in the layout that suits
/// it, and the neighbouring activations read and write there.
class Operator {
 public:
  virtual ~Operator() = default;

  // Null for the first stage.
  [[nodiscard]] virtual Steps input() const { return {}; }
  [[nodiscard]] virtual Steps d_input() const { return {}; }
  /// Where `backward` expects the gradient before the activation.
  [[nodiscard]] virtual Steps d_raw() const = 0;

  /// Includes the activation, to which the operator adds its bias.
  virtual void forward(const PackedBatch& batch, const float* parameters,
                       kernels::cuda::Activation activation) const = 0;
  /// Overwrites the stage's part of the gradient, and `d_input`.
  virtual void backward(const PackedBatch& batch, const float* parameters,
                        float* gradient) const = 0;
};

std::unique_ptr<Operator> make_operator(Context& context, const Stage& stage);

}  // namespace locusfit::cuda
