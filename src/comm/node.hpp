#pragma once

#include <string>

/// What this process has to communicate with.
namespace locusfit {

std::string host_name();

/// Such as "Open MPI v4.1.4". Does not start MPI.
std::string mpi_version();

/// Such as "2.28.9"; empty if this build has no NCCL.
std::string nccl_version();

}  // namespace locusfit
