# The tests for a GPU. They are skipped where there is none, and always run on the emulated one.

add_library(gpu_tests OBJECT gpu_test.cpp)
target_include_directories(gpu_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpu_tests PUBLIC locusfit_engine GTest::gtest_main)

add_executable(gpu_test)
target_link_libraries(gpu_test PRIVATE gpu_tests)
set_target_properties(gpu_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME gpu COMMAND gpu_test)
set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "cannot use a GPU here")

# ThreadSanitizer can be mixed neither with AddressSanitizer nor with fibers.
if(NOT LOCUSFIT_HAS_CUDA OR CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  return()
endif()
add_dependencies(gpu_test locusfit_cuda locusfit_torch locusfit_torch_cuda)

# A program opens the modules beside it, so emulated/ has programs and modules of its own.
set(emulated ${PROJECT_BINARY_DIR}/emulated)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${emulated}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${emulated}/bin)
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
file(MAKE_DIRECTORY ${emulated}/lib)
file(CREATE_LINK ../../lib/liblocusfit_torch.so ${emulated}/lib/liblocusfit_torch.so SYMBOLIC)

# It has the driver's name, since the engine looks for that first.
add_library(emulator SHARED emulator/blas.cpp emulator/runtime.cpp emulator/threads.cpp)
set_target_properties(emulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(emulator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(emulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(emulator PRIVATE -O3 -fno-sanitize=all)

function(emulated_module name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_library(emulated_${name} MODULE ${ARG_SOURCES})
  target_link_libraries(emulated_${name} PRIVATE emulator ${ARG_LINK})
  set_target_properties(emulated_${name} PROPERTIES OUTPUT_NAME locusfit_${name})
endfunction()

function(emulated_program target)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${target} emulator/sanitizer_options.cpp ${ARG_SOURCES})
  target_link_libraries(${target} PRIVATE emulator ${ARG_LINK})
  target_link_options(${target} PRIVATE ${sanitize} LINKER:--no-as-needed)
  add_dependencies(${target} emulated_cuda emulated_torch_cuda locusfit_torch)
endfunction()

# The CUDA module's very sources, as one C++ file.
get_target_property(sources locusfit_cuda SOURCES)
list(TRANSFORM sources REPLACE "(.+)" "#include \"${PROJECT_SOURCE_DIR}/src/engine/\\1\"\n")
string(JOIN "" text "#include \"cuda/emulator/threads.hpp\"\n" ${sources})
file(CONFIGURE OUTPUT cuda_on_host.cpp CONTENT "${text}")
emulated_module(cuda SOURCES ${CMAKE_CURRENT_BINARY_DIR}/cuda_on_host.cpp LINK locusfit_engine)
target_compile_options(emulated_cuda PRIVATE ${sanitize} -O1 -fno-strict-aliasing -Wno-unknown-pragmas)
target_link_options(emulated_cuda PRIVATE ${sanitize})
set_target_properties(emulated_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
emulated_module(torch_cuda SOURCES emulator/torch_launcher.cpp LINK locusfit_engine)

emulated_program(emulated_gpu_test SOURCES stream_test.cpp LINK gpu_tests GTest::gmock)
add_test(NAME emulated_gpu COMMAND emulated_gpu_test)
set_tests_properties(emulated_gpu PROPERTIES
  FAIL_REGULAR_EXPRESSION "SKIPPED" ENVIRONMENT CUDA_VISIBLE_DEVICES=0)

if(NOT TARGET locusfit_nccl)
  return()
endif()
emulated_module(nccl SOURCES ../comm/nccl/nccl_on_mpi.cpp LINK nccl_ranks)
emulated_program(nccl_test SOURCES ../comm/nccl/nccl_test.cpp
  LINK locusfit_comm locusfit_engine GTest::gmock)
add_dependencies(nccl_test emulated_nccl)
set(environment EMULATED_GPUS=4 CUDA_VISIBLE_DEVICES=0,1,2,3
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
foreach(ranks 2 3 4)
  add_test(NAME nccl_${ranks}_ranks COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:nccl_test>)
  set_tests_properties(nccl_${ranks}_ranks PROPERTIES TIMEOUT 120 ENVIRONMENT "${environment}")
endforeach()

# The program itself, for the end-to-end tests.
emulated_program(emulated_locusfit SOURCES $<TARGET_OBJECTS:locusfit>
  LINK $<TARGET_PROPERTY:locusfit,LINK_LIBRARIES>)
set_target_properties(emulated_locusfit PROPERTIES OUTPUT_NAME locusfit)
add_dependencies(emulated_locusfit emulated_nccl)
