#!/usr/bin/env bash
# fuzz.sh text|config [SECONDS [SEED_FOLDER...]]: libFuzzer with ASan and UBSan on one parser.
# Needs clang and libclang-rt-dev. The corpus and any failing input stay in build-fuzz/.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
target=${1:?text or config}
work=$root/build-fuzz/$target
mkdir -p "$work/corpus"

# shellcheck disable=SC2046
clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
    "-DFUZZ_TARGET=fuzz_$target" -I"$root" -I"$root/link/include" -o "$work/fuzzer" \
    "$root"/link/health/*.c "$root/tests/link-health/fuzz.c" $(pkg-config --cflags --libs glib-2.0)

seeds=("${@:3}")
options=()
if [[ $target == text ]]; then
    cat "$root"/tests/link-health/pastes/*.txt | csplit -sz -f "$work/corpus/case-" - '/^=== /' '{*}'
    # The keywords of the rule tables.
    grep -ohP '^ +\{\K"[^"\\]+"(?=, read_)' "$root"/link/health/read-*.c | tr -d '~' >"$work/dictionary"
    options+=("-dict=$work/dictionary")
fi
G_SLICE=always-malloc G_DEBUG=fatal-warnings exec "$work/fuzzer" "-max_total_time=${2:-600}" \
    -max_len=8200 -timeout=10 -print_final_stats=1 "-artifact_prefix=$work/" "${options[@]}" \
    "$work/corpus" "${seeds[@]}"
