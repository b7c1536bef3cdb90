# Sets LOCUSFIT_HAS_CUDA and LOCUSFIT_HAS_NCCL, and turns the CUDA language on, where they are found.

option(LOCUSFIT_CUDA "Build for GPUs if there is a CUDA toolkit and LibTorch has CUDA" ON)

if(NOT LOCUSFIT_CUDA OR NOT TARGET LibTorch::cuda)
  message(STATUS "No GPU support: it needs LOCUSFIT_CUDA and a LibTorch built for CUDA")
  return()
endif()
find_program(LOCUSFIT_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME PATHS /usr/local/cuda
  PATH_SUFFIXES bin)
if(LOCUSFIT_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(ENV{CUDACXX} ${LOCUSFIT_NVCC})
endif()
include(CheckLanguage)
check_language(CUDA) # Also fails if nvcc rejects the host compiler.
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No GPU support: it needs a working nvcc")
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90) # Later GPUs compile 90's PTX.
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # Targets link CUDA::cudart, the shared one.
enable_language(CUDA)
find_package(CUDAToolkit 12.0)
if(NOT CUDAToolkit_FOUND OR NOT TARGET CUDA::cublas)
  message(STATUS "No GPU support: it needs CUDA 12 or later, with cuBLAS")
  return()
endif()
set(LOCUSFIT_HAS_CUDA ON)
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
# CMake before 3.25.2 does not know nvcc's C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--extended-lambda;--expt-relaxed-constexpr>")
if(LOCUSFIT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

# A process has one library of each name, so the modules take those that come with LibTorch.
cmake_path(GET LibTorch_CPU_LIBRARY PARENT_PATH torch_libraries)
cmake_path(SET nvidia NORMALIZE ${torch_libraries}/../../nvidia)
file(GLOB LOCUSFIT_CUDA_RPATH ${nvidia}/cu[0-9]*/lib ${nvidia}/cuda_runtime/lib ${nvidia}/cublas/lib)
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${nvidia}/nccl/include ${CUDAToolkit_INCLUDE_DIRS})
find_library(NCCL_LIBRARY NAMES libnccl.so.2 nccl
  HINTS ${nvidia}/nccl/lib ${torch_libraries} ${CUDAToolkit_LIBRARY_DIR})
if(NCCL_INCLUDE_DIR)
  # Communicators that do not block came with version 2.14.
  file(STRINGS ${NCCL_INCLUDE_DIR}/nccl.h nccl_is_recent REGEX ncclCommInitRankConfig)
endif()
if(NCCL_LIBRARY AND nccl_is_recent)
  set(LOCUSFIT_HAS_NCCL ON)
  cmake_path(GET NCCL_LIBRARY PARENT_PATH nccl_libraries)
  list(PREPEND LOCUSFIT_CUDA_RPATH ${nccl_libraries})
  message(STATUS "GPU support: CUDA ${CUDAToolkit_VERSION}, NCCL: ${NCCL_LIBRARY}")
else()
  message(STATUS "GPU support: CUDA ${CUDAToolkit_VERSION}, one GPU a model without NCCL 2.14")
endif()

# As locusfit_module, for one that uses the CUDA runtime.
function(locusfit_cuda_module name)
  locusfit_module(${name} ${ARGN})
  target_link_libraries(locusfit_${name} PRIVATE CUDA::cudart)
  if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize") # Nothing opens it without a GPU, so check it here.
    target_link_options(locusfit_${name} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(locusfit_${name} PROPERTIES
    BUILD_RPATH "${LOCUSFIT_CUDA_RPATH}" INSTALL_RPATH "${LOCUSFIT_CUDA_RPATH}")
endfunction()
