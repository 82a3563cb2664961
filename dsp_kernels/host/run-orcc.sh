#!/bin/sh
# run-orcc.sh ORCC MODE INPUT OUTPUT
# orcc's code publishes a compiled program through a plain flag. On ARM, another thread may see the
# flag before the program, so the flag is made atomic.
set -e
"$1" "$2" --lazy-init --compat 0.4.28 -o "$4" "$3"
sed -i 's/static volatile int p_inited/static _Atomic int p_inited/' "$4"
