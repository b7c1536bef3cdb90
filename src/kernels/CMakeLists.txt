locusfit_library(SOURCES dispatch.cpp PUBLIC locusfit_core)

# locusfit_kernel_set(TARGET NAME LANES flag...) compiles the kernels once more, into namespace
# NAME with LANES floats to a vector, and adds them to TARGET. They are optimised in every build
# type: a standard-library function left out of line would carry these flags into other code.
function(locusfit_kernel_set target name lanes)
  add_library(kernels_${name} OBJECT ${PROJECT_SOURCE_DIR}/src/kernels/kernel_set.cpp)
  target_include_directories(kernels_${name} PRIVATE
    ${PROJECT_BINARY_DIR}/include/kernels ${PROJECT_BINARY_DIR}/include/core)
  target_compile_definitions(kernels_${name} PRIVATE KERNEL_SET=${name} KERNEL_LANES=${lanes})
  target_compile_options(kernels_${name} PRIVATE
    -O3 -ffp-contract=fast -fno-math-errno -Wno-psabi ${ARGN})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

locusfit_kernel_set(locusfit_kernels portable 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mbmi -mpopcnt)
  set(avx512 ${avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq)
  locusfit_kernel_set(locusfit_kernels avx2 8 ${avx2})
  locusfit_kernel_set(locusfit_kernels avx512 16 ${avx512})
  locusfit_kernel_set(locusfit_kernels avx512bf16 16 ${avx512} -mavx512bf16)
endif()
