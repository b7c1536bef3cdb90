#pragma once

#include <cublas_v2.h>

#include "engine/cuda/memory.hpp"
#include "engine/network.hpp"

namespace locusfit::cuda {

using kernels::Stride;

/// One of several row-major matrices, `next` floats apart, whose rows are `row` floats apart.
struct Matrices {
  const float* data;
  Stride row;
  Stride next;
  bool transposed = false;
};

/// Matrix products on one stream. All memory is fp32; with Bf16 the tensor cores round the
/// operands.
class Blas {
 public:
  Blas(Precision precision, cudaStream_t stream);

  /// `count` times c = a b, where c is [rows, columns] and the sums are `depth` long.
  void multiply(int count, int rows, int columns, int depth, Matrices a, Matrices b, float* c,
                Stride c_row, Stride c_next) const;

 private:
  cublasComputeType_t compute_;
  Array<std::byte> workspace_;  // Or cuBLAS would allocate during a capture.
  Owned<cublasHandle_t, &cublasDestroy> handle_;
};

}  // namespace locusfit::cuda
