#include "engine/cuda/blas.hpp"

namespace locusfit::cuda {
namespace {

constexpr std::size_t workspace_bytes = 32 << 20;  // As cuBLAS advises for Hopper.

void check_blas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) kernels::cuda::fail_for_memory();
  if (status != CUBLAS_STATUS_SUCCESS) kernels::cuda::fail(cublasGetStatusString(status));
}

}  // namespace

Blas::Blas(Precision precision, cudaStream_t stream)
    : compute_(precision == Precision::Bf16 ? CUBLAS_COMPUTE_32F_FAST_16BF : CUBLAS_COMPUTE_32F),
      workspace_(workspace_bytes, stream) {
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle));
  handle_.reset(handle);
  check_blas(cublasSetStream(handle, stream));  // First: it resets the workspace.
  check_blas(cublasSetWorkspace(handle, workspace_.data(), workspace_.bytes()));
}

/// cuBLAS is column-major, so it is asked for the transpose: b's times a's.
void Blas::multiply(int count, int rows, int columns, int depth, Matrices a, Matrices b, float* c,
                    Stride c_row, Stride c_next) const {
  const float one = 1;
  const float zero = 0;
  const auto operation = [](Matrices m) { return m.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  check_blas(cublasGemmStridedBatchedEx(
      handle_.get(), operation(b), operation(a), columns, rows, depth, &one, b.data, CUDA_R_32F,
      static_cast<int>(b.row), b.next, a.data, CUDA_R_32F, static_cast<int>(a.row), a.next, &zero,
      c, CUDA_R_32F, static_cast<int>(c_row), c_next, count, compute_, CUBLAS_GEMM_DEFAULT));
}

}  // namespace locusfit::cuda
