# The tests, built for the board's Cortex-A9 and for aarch64, and run in qemu-user.

read -ra architectures <<<"${DELCORE_RIG_ARCHITECTURES:-armhf arm64}"
# No row of these families may be plain C.
timed_families='convert|filter|debayer'

for architecture in "${architectures[@]}"; do
    [[ $architecture =~ ^(armhf|arm64)$ ]] ||
        { echo "DELCORE_RIG_ARCHITECTURES takes armhf and arm64, not $architecture" >&2 && exit 2; }
done

get_parts() {
    need_packages "${arm_rig_packages[@]}"
    for architecture in "${architectures[@]}"; do
        choose_processor "$architecture"
        make_sysroot
    done
}

check_report() {
    grep -q ' native$' "$1" && ! grep 'backup' "$1" &&
        ! grep -E "^($timed_families)/.* c$" "$1"
}

# print_digests BUILD [EMULATOR...]
print_digests() {
    GST_PLUGIN_SYSTEM_PATH='' GST_PLUGIN_PATH=$1/gst GST_REGISTRY=$1/digests-registry.bin \
        "${@:2}" "$1/tests/rigs/digests"
}

compare_with_host() {
    "$root/run" build && print_digests "$host_build" >"$work/host.digests" &&
        print_digests "$build" "${qemu[@]}" | diff "$work/host.digests" -
}

check_rows_and_bytes() {
    quietly ninja -C "$build" tests/rows/check-rows tests/rigs/digests gst/libgstdelcore.so
    "${qemu[@]}" "$build/tests/rows/check-rows" --report >"$build-rows.txt"
    $short || cat "$build-rows.txt"
    record "$architecture: the routines run NEON code" check_report "$build-rows.txt" || true
    record "$architecture: the elements give the host's bytes" compare_with_host || true
}

test_armhf() {
    printf '#!/bin/bash\nexec %s"$@"\n' \
        "$(printf '%q ' "${qemu[@]}" "$build/libdelcore/tools/delcore")" >"$build-delcore"
    chmod +x "$build-delcore"
    test_build "$build" "$(choose_tests 'rows|driver|element-.*' '.*')"
    [[ -z $only ]] || return 0

    $short || skip "qemu-user cannot follow 'delcore emulate' and 'delcore kernel' into other programs"
    check_rows_and_bytes
    record "armhf: delcore selftest" quietly "$build-delcore" selftest || true
}

# Only the kernels differ from x86-64 here, so it has neither the command nor the stock plugins.
test_arm64() {
    local all='rows|op-.*|release-files' chosen

    if [[ -n $only ]]; then
        chosen=$(tr ' ' '\n' <<<"$only" | grep -Ex "$all" | paste -sd '|') || true
        if [[ -n $chosen ]]; then test_build "$build" "$chosen"; else skip "arm64 runs only $all"; fi
        return
    fi
    test_build "$build" "$(choose_tests rows "$all")"
    check_rows_and_bytes
}

run_rig() {
    for architecture in "${architectures[@]}"; do
        choose_processor "$architecture"
        export GST_REGISTRY_FORK=no GST_PLUGIN_SYSTEM_PATH=$sysroot/usr/lib/$triple/gstreamer-1.0
        configure_cross "$build"
        "test_$architecture"
    done
}
