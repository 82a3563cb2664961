#!/usr/bin/env bash
# lint.sh BUILD [FILE...]: clang-format and clang-tidy, on every C file unless some are named.
set -euo pipefail
build=$1
shift
cd "$(dirname "$0")/../.."

files=("$@")
((${#files[@]})) || mapfile -t files < <(git ls-files -co --exclude-standard '*.c' '*.h')
clang-format --dry-run -Werror "${files[@]}"

# Code for another processor has no compile command here.
for file in "${files[@]}"; do
    if grep -qF "/$file\"" "$build/compile_commands.json"; then echo "$file"; fi
done | xargs -r -P "$(nproc)" -n 4 clang-tidy --quiet -p "$build" 2> >(grep -v ' generated\.$' >&2)
