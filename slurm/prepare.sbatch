#!/usr/bin/env bash
# sbatch -A ACCOUNT -p PARTITION prepare.sbatch -o DATA --genome G.fa.gz --domains TADS.bed
#SBATCH --job-name=locusfit-prepare
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=2:00:00
#SBATCH --output=%x-%j.log
set -euo pipefail

# Slurm runs a copy of this script, so it has to say where the original lies.
script=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p' | sed -n 1p)
# shellcheck source=slurm/job.sh
source "${LOCUSFIT_SLURM:-$(dirname "$(readlink -f "${script%%.sbatch*}.sbatch")")}/job.sh"
run_step prepare "$@"
