locusfit_library(
  SOURCES gpu_ranks.cpp launcher.cpp node.cpp roll_call.cpp watchdog.cpp world.cpp
  PUBLIC locusfit_core
  PRIVATE MPI::MPI_CXX)

if(LOCUSFIT_HAS_NCCL)
  add_library(nccl_ranks OBJECT nccl_ranks.cpp) # The tests link it to another NCCL.
  target_include_directories(nccl_ranks SYSTEM PUBLIC ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(nccl_ranks PUBLIC locusfit_comm MPI::MPI_CXX)
  locusfit_cuda_module(nccl LINK nccl_ranks ${NCCL_LIBRARY})
endif()
