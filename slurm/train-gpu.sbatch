#!/usr/bin/env bash
# sbatch -A ACCOUNT -p PARTITION train-gpu.sbatch -c CONFIG --data DATA -o RUN
#
# One model on the GPUs of several nodes. Keep --ntasks-per-node equal to the GPUs of a node.
#SBATCH --job-name=locusfit-train
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=1
#SBATCH --mem=32G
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
