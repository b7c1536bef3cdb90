#include "comm/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace locusfit {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

int number_in(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : static_cast<int>(std::strtol(text, nullptr, 10));
}

/// Open MPI's, or the Hydra of MPICH and Intel MPI. Slurm's variables then describe its daemons.
bool is_under_mpirun() { return is_set("OMPI_COMM_WORLD_SIZE") || is_set("MPI_LOCALNRANKS"); }

bool is_under_srun() { return number_in("SLURM_STEP_NUM_TASKS") > 0 && !is_under_mpirun(); }

/// A command typed into `srun -n 4 --pty bash` inherits the count of four tasks, but the other
/// three are shells that have long ended. The tasks of an srun typed there have no terminal.
bool is_typed_into_srun_shell() {
  return is_under_srun() && is_set("SLURM_PTY_PORT") && number_in("SLURM_TASK_PID") != getpid() &&
         std::ifstream("/dev/tty").is_open();
}

}  // namespace

int launched_ranks() {
  if (is_typed_into_srun_shell()) return 1;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const int ranks = number_in(name); ranks > 0) return ranks;
  }
  return is_set("PMIX_RANK") ? 0 : 1;
}

bool is_srun_without_mpi() {
  return is_under_srun() && !is_set("PMIX_RANK") && !is_set("PMI_SIZE");
}

int within_allocation(int cpus) {
  const int given = is_under_srun() ? number_in("SLURM_CPUS_PER_TASK") : 0;
  return given > 0 ? std::min(cpus, given) : cpus;
}

}  // namespace locusfit
