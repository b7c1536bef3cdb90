cmake_minimum_required(VERSION 3.22)
project(locusfit VERSION 0.1.0 LANGUAGES C CXX) # HDF5's and MPI's find modules need C.

option(LOCUSFIT_TESTS "Build the tests" ON)
option(LOCUSFIT_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

# In dependency order: a folder uses only folders above it.
foreach(folder core genome model kernels metrics store comm engine onnx data infer train)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(data_prep)
add_subdirectory(src/cli)

if(LOCUSFIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
