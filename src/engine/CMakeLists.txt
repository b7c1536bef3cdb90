locusfit_library(
  SOURCES cpu_backend.cpp engine.cpp gpus.cpp packed_batch.cpp torch/network.cpp
          fused/bilstm.cpp fused/conv.cpp fused/input_conv.cpp
          fused/loss.cpp fused/network.cpp fused/packed_weights.cpp fused/projection.cpp
  PUBLIC locusfit_model locusfit_kernels
  PRIVATE ${CMAKE_DL_LIBS})

# LibTorch takes about a second and hundreds of megabytes to load, so it sits in a module that only
# the torch engine opens.
locusfit_module(torch SOURCES torch/passes.cpp LINK locusfit_engine LibTorch::cpu)

# These copy and add whole weight matrices at every step.
set_source_files_properties(fused/packed_weights.cpp fused/input_conv.cpp fused/projection.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
