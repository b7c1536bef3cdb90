# shellcheck shell=bash
# The body of every sbatch script here.
#
# Settings:  LOCUSFIT=PATH            the program
#            LOCUSFIT_MPI=pmix        srun's --mpi
#            LOCUSFIT_MAX_RESTARTS=50 requeues after which a job gives up

# shellcheck source=launch/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../launch/common.sh"

# Prints the value of -o among a command's arguments.
output_of() {
    while (($#)); do
        case $1 in
            -o | --output) echo "${2:-}" && return ;;
            --output=*) echo "${1#*=}" && return ;;
            -o?*) echo "${1#-o}" && return ;;
        esac
        shift
    done
}

# After scancel, a time-out or a pre-emption the job is no longer RUNNING, and what comes next is up
# to Slurm. Requeueing ends the job, so it comes last.
requeue() {
    local state job=$SLURM_JOB_ID most=${LOCUSFIT_MAX_RESTARTS:-50}
    # One task of an array has the id of the whole array.
    [[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    unset "${!SQUEUE_@}" # A user's own filters could hide the job.
    if ! state=$(squeue --noheader --jobs="$job" --format=%T); then
        echo "locusfit: Slurm does not answer; submit the job again to resume" >&2
        return
    fi
    [[ $state == RUNNING ]] || return 0
    if ((${SLURM_RESTART_COUNT:-0} >= most)); then
        echo "locusfit: not requeueing after $most restarts; submit it again to resume" >&2
        return
    fi
    echo "locusfit: requeueing job $job" >&2
    # Wait for Slurm to end this script: one that exits first can mark the requeued job as failed.
    trap - TERM
    if scontrol requeue "$job"; then
        sleep 300
    else
        echo "locusfit: Slurm refuses to requeue the job; submit it again to resume" >&2
    fi
}

# Prints srun's --mpi. A single task needs none, so it runs whatever the site's Slurm was built with.
mpi_plugin() {
    if [[ $SLURM_TASKS_PER_NODE == 1 ]]; then
        echo none
    elif [[ -n ${LOCUSFIT_MPI:-} ]]; then
        echo "$LOCUSFIT_MPI"
    elif [[ $(srun --mpi=list 2>&1) == *pmix* ]] && ! is_hydra; then
        echo pmix
    else
        echo pmi2
    fi
}

# run_step COMMAND ARGUMENT...: one rank for each task of the job. Returns its status.
run_step() {
    local locusfit
    locusfit=$(find_locusfit) || exit
    # A job submitted from within another inherits that one's memory and CPU masks, and srun would
    # take them for options. Without them, the step gets all that this job has.
    unset SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU SLURM_MEM_PER_NODE
    [[ ! -v SLURM_CPU_BIND_LIST ]] || unset "${!SLURM_CPU_BIND@}"
    # From Slurm 22.05 on, srun does not inherit --cpus-per-task. Ranks that exit with 75 must not
    # get the others killed, but a rank that dies alone ends the step a minute later.
    srun --mpi="$(mpi_plugin)" --export=ALL --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
        --kill-on-bad-exit=0 --wait=60 "$locusfit" "$@"
}

# run_resumable COMMAND ARGUMENT...: the same, requeueing the job if a signal stopped the work.
run_resumable() {
    local status=0 output
    output=$(output_of "$@")
    [[ -n $output ]] || fail "give the script the arguments of \`locusfit $1\`, with -o"
    # Slurm signals the ranks itself. This shell only has to outlast them.
    trap : TERM USR1 USR2
    run_step "$@" || status=$?
    case $status in
        0) [[ -e $output/summary.json ]] || fail "$output is not finished; submit it again" ;;
        75 | 138 | 140) requeue ;; # Or USR1 or USR2 came before the program could catch it.
    esac
    exit "$status"
}
