# Every outside library, found the standard way: point CMAKE_PREFIX_PATH at a site's own builds.

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

find_package(Threads REQUIRED)
find_package(LibTorch 2.10 REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)

if(LOCUSFIT_ENGINE_ONLY AND EXISTS ${LibTorch_INCLUDE_DIR}/fmt/format-inl.h)
  add_library(fmt::fmt INTERFACE IMPORTED) # PyTorch carries its headers.
  target_include_directories(fmt::fmt INTERFACE ${LibTorch_INCLUDE_DIR})
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
else()
  find_package(fmt REQUIRED)
endif()
if(LOCUSFIT_ENGINE_ONLY)
  return()
endif()

find_package(nlohmann_json 3.10 REQUIRED)
find_package(Boost 1.70 REQUIRED CONFIG COMPONENTS program_options)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 REQUIRED COMPONENTS CXX) # For nonblocking collectives.
find_package(HDF5 1.10.2 REQUIRED COMPONENTS C)
if(HDF5_IS_PARALLEL) # As many sites' modules are. Its header includes mpi.h.
  target_link_libraries(HDF5::HDF5 INTERFACE MPI::MPI_CXX)
endif()
# From version 22 on only Protobuf's own package knows what to link. Debian 12 lacks that package.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(ONNX REQUIRED)
if(NOT TARGET onnx_proto) # Later versions have a namespace.
  add_library(onnx_proto ALIAS ONNX::onnx_proto)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(htslib REQUIRED IMPORTED_TARGET htslib)

find_library(BIGWIG_LIBRARY BigWig REQUIRED)
find_path(BIGWIG_INCLUDE_DIR bigWig.h PATH_SUFFIXES libBigWig libbigwig REQUIRED)
add_library(BigWig::BigWig INTERFACE IMPORTED)
set_target_properties(BigWig::BigWig PROPERTIES
  INTERFACE_LINK_LIBRARIES ${BIGWIG_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${BIGWIG_INCLUDE_DIR})

include(${CMAKE_CURRENT_LIST_DIR}/StartUp.cmake)
