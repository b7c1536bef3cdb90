# Finds LibTorch and defines LibTorch::cpu, and LibTorch::cuda if it was built for CUDA.
#
# PyTorch's own package config fails on a CUDA wheel when there is no CUDA toolkit, so this looks
# for the files directly: under LibTorch_ROOT or CMAKE_PREFIX_PATH, then in the virtual environment
# that launch/setup makes, then in python3's own PyTorch.

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/launch/setup --print-venv
  OUTPUT_VARIABLE venv OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB wheel "${venv}/lib/python*/site-packages/torch")
if(NOT wheel)
  execute_process(
    COMMAND python3 -c "import importlib.util as u; print(*u.find_spec('torch').submodule_search_locations)"
    OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

find_path(LibTorch_INCLUDE_DIR ATen/ATen.h HINTS ${wheel}/include)
find_library(LibTorch_CPU_LIBRARY torch_cpu HINTS ${wheel}/lib)
find_library(LibTorch_C10_LIBRARY c10 HINTS ${wheel}/lib)

set(version_header ${LibTorch_INCLUDE_DIR}/torch/headeronly/version.h)
if(EXISTS ${version_header})
  file(READ ${version_header} text)
  string(REGEX MATCH "\"([0-9]+\\.[0-9]+\\.[0-9]+)" _ "${text}")
  set(LibTorch_VERSION ${CMAKE_MATCH_1})
else()
  set(LibTorch_VERSION 0)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibTorch
  REQUIRED_VARS LibTorch_CPU_LIBRARY LibTorch_C10_LIBRARY LibTorch_INCLUDE_DIR
  VERSION_VAR LibTorch_VERSION
  REASON_FAILURE_MESSAGE "run launch/setup, or set LibTorch_ROOT to a PyTorch installation")

if(LibTorch_FOUND AND NOT TARGET LibTorch::cpu)
  add_library(LibTorch::cpu INTERFACE IMPORTED)
  target_include_directories(LibTorch::cpu INTERFACE ${LibTorch_INCLUDE_DIR})
  target_link_libraries(LibTorch::cpu INTERFACE ${LibTorch_CPU_LIBRARY} ${LibTorch_C10_LIBRARY})
  target_compile_definitions(LibTorch::cpu INTERFACE AT_PER_OPERATOR_HEADERS) # Quicker to compile.
  # The wheel finds its own dependencies at run time; the linker need not.
  target_link_options(LibTorch::cpu INTERFACE LINKER:--allow-shlib-undefined)
endif()

cmake_path(GET LibTorch_CPU_LIBRARY PARENT_PATH folder)
if(LibTorch_FOUND AND EXISTS ${folder}/libtorch_cuda.so AND NOT TARGET LibTorch::cuda)
  add_library(LibTorch::cuda INTERFACE IMPORTED)
  target_link_libraries(LibTorch::cuda INTERFACE
    ${folder}/libtorch_cuda.so ${folder}/libc10_cuda.so LibTorch::cpu)
endif()
