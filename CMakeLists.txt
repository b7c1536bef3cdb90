cmake_minimum_required(VERSION 3.22)
project(locusfit VERSION 0.1.0
  DESCRIPTION "Trains networks that find functional elements in a genome"
  LANGUAGES C CXX) # HDF5's and MPI's find modules need C.

option(LOCUSFIT_TESTS "Build the tests" ON)
option(LOCUSFIT_ENGINE_ONLY "Build only the engines, their tests and their benchmark" OFF)
option(LOCUSFIT_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

# In dependency order: a folder uses only folders above it.
foreach(folder core model kernels engine)
  add_subdirectory(src/${folder})
endforeach()
if(NOT LOCUSFIT_ENGINE_ONLY)
  foreach(folder genome metrics store comm onnx data infer train doctor)
    add_subdirectory(src/${folder})
  endforeach()
  add_subdirectory(data_prep)
  foreach(folder baselines sweep motifs interpret report api cli)
    add_subdirectory(src/${folder})
  endforeach()
  include(cmake/Install.cmake)
endif()

if(LOCUSFIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
