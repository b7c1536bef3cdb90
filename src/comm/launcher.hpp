#pragma once

/// What mpirun or srun has told this process through its environment, before MPI starts.
namespace locusfit {

/// How many ranks were started together with this one: 1 without a launcher, and 0 if only MPI can
/// tell.
int launched_ranks();

/// Whether srun started the ranks with nothing by which MPI could join them.
bool is_srun_without_mpi();

/// At most `cpus`. Where Slurm does not bind tasks, one may run on more CPUs than it was given.
int within_allocation(int cpus);

}  // namespace locusfit
