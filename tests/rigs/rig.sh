#!/usr/bin/env bash
# rig.sh NAME [--short] [ARGUMENT...]: runs one rig, and prints its totals.
# NAME.sh defines get_parts and run_rig, and leaves Meson's logs or TAP in $results.
set -euo pipefail
# The rigs' GStreamers have no decoder for the real clip.
unset DELCORE_TEST_DATA
root=$(cd "$(dirname "$0")/../.." && pwd)
source "$root/tests/scripts/packages.sh"
source "$root/tests/rigs/builds.sh"

name=${1:-}
if [[ ! $name =~ ^(kernel|arm|versions)$ ]]; then
    echo "Usage: ./run rig kernel|arm|versions [--short] [TEST...]" >&2
    exit 2
fi
shift
short=false
[[ ${1:-} != --short ]] || { short=true && shift; }
only=$*

host_build=$(realpath -m "${DELCORE_BUILD_DIR:-$root/build}")
rigs=$root/build-rigs
work=$rigs/$name
results=$rigs/results/$name
rm -rf "$results"
mkdir -p "$work" "$results"

skip() {
    echo "1..0 # SKIP the $name rig: $*" >>"$results/skipped.tap"
}

# A step that is allowed to fail. In a condition, the shell would ignore the errors inside it.
attempt() {
    set +e
    (set -e && "$@")
    attempt_status=$?
    set -e
}

# record NAME COMMAND...: the command's status is one test's result.
record() {
    local result=ok

    "${@:2}" || result='not ok'
    echo "$result - $1" | tee -a "$results/checks.tap"
    [[ $result == ok ]]
}

# test_build BUILD PATTERN: builds and runs the tests whose names match.
test_build() {
    local log=$1/meson-logs/testlog.json tests

    rm -f "$log"
    quietly ninja -C "$1" build.ninja
    mapfile -t tests < <(meson test -C "$1" --no-rebuild --list | grep -Ex "$2")
    ((${#tests[@]})) || { echo "No test is named $2." >&2 && return 1; }
    meson test -C "$1" --print-errorlogs --timeout-multiplier 6 "${tests[@]}" |
        grep -Ev '^(\[[0-9]+/[0-9]+\] |ninja: (Ent|no w)|stdout: .* UNKNOWN: |ERROR: Unknown TAP|This is probably|$)' ||
        true
    cp "$log" "$results/${1##*/}.json"
}

# choose_tests SHORT FULL: the pattern for this run.
choose_tests() {
    if [[ -n $only ]]; then echo "${only// /|}"; elif $short; then echo "$1"; else echo "$2"; fi
}

source "$root/tests/rigs/$name.sh"
attempt get_parts
if ((attempt_status != 0)); then
    skip "its parts could not be installed"
else
    attempt run_rig
    ((attempt_status == 0)) || echo "not ok 1 the $name rig stopped early" | tee "$results/stopped.tap"
fi
exec python3 "$root/tests/scripts/count-results.py" "$results"
