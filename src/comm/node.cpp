#include "comm/node.hpp"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include "comm/gpu_ranks.hpp"
#include "core/module.hpp"

namespace locusfit {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string version(text.data(), std::strcspn(text.data(), ",\n"));
  std::ranges::replace(version, '\t', ' ');  // MPICH writes a table.
  return version;
}

std::string nccl_version() {
  if (!has_module("nccl")) return "";
  const int code = LOCUSFIT_MODULE_FUNCTION("nccl", locusfit_nccl_version)();
  return fmt::format("{}.{}.{}", code / 10'000, code / 100 % 100, code % 100);
}

}  // namespace locusfit
