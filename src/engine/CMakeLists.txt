locusfit_library(
  SOURCES engine.cpp torch/load.cpp fused/bilstm.cpp fused/conv.cpp fused/input_conv.cpp
          fused/loss.cpp fused/network.cpp fused/packed_weights.cpp fused/projection.cpp
  PUBLIC locusfit_model locusfit_kernels
  PRIVATE ${CMAKE_DL_LIBS})

# LibTorch takes about a second and hundreds of megabytes to load, so it sits in a module that only
# the torch engine opens.
add_library(locusfit_torch MODULE torch/network.cpp)
target_include_directories(locusfit_torch PRIVATE ${PROJECT_BINARY_DIR}/include/engine)
target_link_libraries(locusfit_torch PRIVATE locusfit_model locusfit_kernels LibTorch::cpu)
set_target_properties(locusfit_torch PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS locusfit_torch LIBRARY DESTINATION lib)

# These copy and add whole weight matrices at every step.
set_source_files_properties(fused/packed_weights.cpp fused/input_conv.cpp fused/projection.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
