#!/usr/bin/env bash
# sbatch -A ACCOUNT -p PARTITION train.sbatch -c CONFIG --data DATA -o RUN
#
# One model on the CPUs of several nodes.
#SBATCH --job-name=locusfit-train
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=4:00:00
#SBATCH --output=%x-%j.log
#SBATCH --requeue
#SBATCH --signal=USR1@300
#SBATCH --open-mode=append
set -euo pipefail

# Slurm runs a copy of this script, so it has to say where the original lies.
script=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p' | sed -n 1p)
# shellcheck source=slurm/job.sh
source "${LOCUSFIT_SLURM:-$(dirname "$(readlink -f "${script%%.sbatch*}.sbatch")")}/job.sh"
run_resumable train "$@"
