#!/usr/bin/env bash
# sbatch -A ACCOUNT -p PARTITION sweep-gpu.sbatch -c tad-grid --data DATA -o SWEEP
#
# Each task of the array is a worker that runs four trials at a time on its GPU.
#SBATCH --job-name=locusfit-sweep
#SBATCH --array=1-8
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=12:00:00
#SBATCH --output=%x-%A_%a.log
#SBATCH --requeue
#SBATCH --signal=USR1@300
#SBATCH --open-mode=append
set -euo pipefail

# Slurm runs a copy of this script, so it has to say where the original lies.
script=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p' | sed -n 1p)
# shellcheck source=slurm/job.sh
source "${LOCUSFIT_SLURM:-$(dirname "$(readlink -f "${script%%.sbatch*}.sbatch")")}/job.sh"
run_resumable sweep "$@"
