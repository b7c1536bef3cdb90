# shellcheck shell=bash
# Completion for bash. The program itself knows its commands, options and values.
_locusfit() {
    local line=${COMP_LINE:0:COMP_POINT} program=${1/#\~/$HOME}
    local word=${line##* }
    mapfile -t COMPREPLY < <("$program" --complete "$line" 2>/dev/null)
    # bash replaces only $2, the part of the word after its last "=".
    COMPREPLY=("${COMPREPLY[@]#"${word%"$2"}"}")
}
complete -o default -F _locusfit locusfit
