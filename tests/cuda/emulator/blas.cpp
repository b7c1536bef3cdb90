#include <cublas_v2.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "cuda/emulator/emulator.hpp"

using namespace locusfit::emulator;

namespace {

/// Column-major matrices, as cuBLAS takes them.
struct Operand {
  const float* data;
  bool transposed;
  int rows, columns;  // After any transposition.
  long long leading, next;

  [[nodiscard]] bool is_valid(int count) const {
    const int height = transposed ? columns : rows;
    const int width = transposed ? rows : columns;
    const long long extent = (count - 1) * next + (width - 1) * leading + height;
    return leading >= height && is_device_memory(data, extent * sizeof(float));
  }

  [[nodiscard]] std::vector<float> contiguous(int index, bool bf16) const {
    std::vector<float> values;
    values.reserve(static_cast<std::size_t>(rows) * columns);
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i) {
        auto bits = std::bit_cast<std::uint32_t>(
            data[index * next + (transposed ? i * leading + j : j * leading + i)]);
        if (bf16 && ~bits != 0) bits = (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000;
        values.push_back(std::bit_cast<float>(bits));
      }
    }
    return values;
  }
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct cublasContext {
  cudaStream_t stream = nullptr;
  bool has_workspace = false;
};

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (is_capturing()) violation("cublasDestroy waits for the whole GPU, which spoils a capture");
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  *handle = {stream};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  handle->has_workspace = is_device_memory(workspace, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t) { return "cuBLAS refuses the arguments"; }

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t a_operation,
                                          cublasOperation_t b_operation, int m, int n, int k,
                                          const void* alpha, const void* a_data, cudaDataType,
                                          int a_leading, long long a_next, const void* b_data,
                                          cudaDataType, int b_leading, long long b_next,
                                          const void* beta, void* c_data, cudaDataType,
                                          int c_leading, long long c_next, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t) {
  auto* const c = static_cast<float*>(c_data);
  const Operand a{
      static_cast<const float*>(a_data), a_operation == CUBLAS_OP_T, m, k, a_leading, a_next};
  const Operand b{
      static_cast<const float*>(b_data), b_operation == CUBLAS_OP_T, k, n, b_leading, b_next};
  if (!a.is_valid(count) || !b.is_valid(count) ||
      !Operand{c, false, m, n, c_leading, c_next}.is_valid(count) || !handle->has_workspace ||
      *static_cast<const float*>(alpha) != 1 || *static_cast<const float*>(beta) != 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  enqueue(handle->stream, [=, bf16 = compute == CUBLAS_COMPUTE_32F_FAST_16BF] {
    for (int index = 0; index < count; ++index) {
      const std::vector<float> left = a.contiguous(index, bf16);
      const std::vector<float> right = b.contiguous(index, bf16);
      for (long long j = 0; j < n; ++j) {
        float* const column = c + index * c_next + j * c_leading;
        std::fill_n(column, m, 0.0F);
        for (long long l = 0; l < k; ++l) {
          const float factor = right[j * k + l];
          for (int i = 0; i < m; ++i) column[i] += left[l * m + i] * factor;
        }
      }
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
