locusfit_library(
  SOURCES cpu_backend.cpp engine.cpp gpus.cpp packed_batch.cpp self_test.cpp torch/network.cpp
          fused/bilstm.cpp fused/buffer.cpp fused/conv.cpp fused/fourier_conv.cpp fused/input_conv.cpp
          fused/loss.cpp fused/network.cpp fused/packed_weights.cpp fused/products.cpp
          fused/projection.cpp fused/embedding.cpp fused/mean.cpp
  PUBLIC locusfit_model locusfit_kernels
  PRIVATE ${CMAKE_DL_LIBS})

# LibTorch takes about a second and hundreds of megabytes to load, so it sits in a module that only
# the torch engine opens.
locusfit_module(torch SOURCES torch/passes.cpp LINK locusfit_engine LibTorch::cpu)

if(LOCUSFIT_HAS_CUDA)
  locusfit_cuda_module(torch_cuda SOURCES torch/launcher.cpp LINK locusfit_engine LibTorch::cuda)
  locusfit_cuda_module(cuda
    SOURCES cuda/backend.cpp cuda/blas.cpp cuda/fused_passes.cpp cuda/loss.cu cuda/operators.cpp
            cuda/projection.cpp cuda/survey.cpp
            ../kernels/cuda/dense.cu ../kernels/cuda/input.cu ../kernels/cuda/lstm.cu
    LINK locusfit_engine CUDA::cublas)
endif()

# These copy and add whole weight matrices at every step.
set_source_files_properties(fused/packed_weights.cpp fused/input_conv.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
