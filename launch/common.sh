# shellcheck shell=bash
# What the launchers and the Slurm scripts share.

scripts=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

fail() {
    echo "locusfit: $*" >&2
    exit 2
}

# Prints LOCUSFIT, or the program that these scripts were installed or built with, or that on PATH.
find_locusfit() {
    local candidate
    if [[ -n ${LOCUSFIT:-} ]]; then
        command -v "$LOCUSFIT" || fail "LOCUSFIT is $LOCUSFIT, which is not a program; correct it"
        return
    fi
    for candidate in "$scripts/build/bin/locusfit" "$scripts/../../bin/locusfit" locusfit; do
        command -v "$candidate" && return
    done
    fail "cannot find the program; set LOCUSFIT to its path"
}

count_gpus() {
    local gpus=()
    if [[ -v CUDA_VISIBLE_DEVICES ]]; then
        IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES#-1}"
    else
        mapfile -t gpus < <(nvidia-smi -L 2>/dev/null | grep '^GPU')
    fi
    echo "${#gpus[@]}"
}

# Whether mpirun is that of MPICH or Intel MPI, whose options differ from Open MPI's.
is_hydra() {
    [[ $(mpirun --version 2>&1) =~ HYDRA|Intel ]]
}

# run_mpirun MPIRUN_OPTION... -- ARGUMENT...
#
# Unasked, Open MPI binds each of up to two ranks to a single core, whatever threads they run.
# Unbound ranks share out their node's cores themselves.
run_mpirun() {
    local options=() locusfit
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    shift
    locusfit=$(find_locusfit) || exit
    is_hydra || options+=(--bind-to none)
    exec mpirun "${options[@]}" "$(readlink -f "$locusfit")" "$@"
}
