# The tests, built for the board's Cortex-A9 and run in qemu-user.

sysroot=$work/sysroot
build=$work/build
qemu=(qemu-arm -cpu cortex-a9 -L "$sysroot")
# In the families of the benchmark's table, only rows that none of its cases uses may be plain C.
timed_families='convert|filter|debayer'
untimed_rows='.*/planes\.look_up'
target_packages=(libc6-dev libglib2.0-dev libjson-glib-dev liborc-0.4-dev libgstreamer1.0-dev
    libgstreamer-plugins-base1.0-dev gstreamer1.0-tools gstreamer1.0-plugins-base
    gstreamer1.0-plugins-good)

get_parts() {
    need_packages "${build_packages[@]}" "${arm_rig_packages[@]}"
    [[ $(cat "$sysroot/.packages" 2>/dev/null) != "${target_packages[*]}" ]] || return 0

    echo "Making a sysroot in $sysroot" >&2
    # Not every source of packages has armhf, and the download says whether enough do.
    quietly private_apt armhf apt-get update || true
    quietly private_apt armhf apt-get install -y --download-only --no-install-recommends \
        "${target_packages[@]}"
    rm -rf "$sysroot" && mkdir "$sysroot"
    find "$work/apt/cache/archives" -name '*.deb' -print0 |
        xargs -0 -P "$(nproc)" -I{} dpkg-deb -x {} "$sysroot"
    find "$sysroot"/{lib,usr/lib} -type l -lname '/*' | while read -r link; do
        ln -sfnr "$sysroot$(readlink "$link")" "$link"
    done
    rm -rf "$work/apt"
    echo "${target_packages[*]}" >"$sysroot/.packages"
}

check_report() {
    grep -q ' orc (neon)$' "$1" && grep -q ' native$' "$1" && ! grep 'backup' "$1" &&
        ! grep -E "^($timed_families)/.* c$" "$1" | grep -Ev "^($untimed_rows) "
}

# print_digests BUILD [EMULATOR...]
print_digests() {
    GST_PLUGIN_SYSTEM_PATH='' GST_PLUGIN_PATH=$1/gst GST_REGISTRY=$work/digests-$#.bin \
        "${@:2}" "$1/tests/rigs/digests"
}

compare_with_host() {
    "$root/run" true && print_digests "$host_build" >"$work/host.digests" &&
        print_digests "$build" "${qemu[@]}" | diff "$work/host.digests" -
}

run_rig() {
    cat >"$work/qemu.ini" <<TEXT
[constants]
sysroot = '$sysroot'
[binaries]
exe_wrapper = ['qemu-arm', '-cpu', 'cortex-a9', '-L', sysroot]
[properties]
test_command = '$work/delcore'
TEXT
    printf '#!/bin/bash\nexec %s"$@"\n' \
        "$(printf '%q ' "${qemu[@]}" "$build/libdelcore/tools/delcore")" >"$work/delcore"
    chmod +x "$work/delcore"
    export GST_REGISTRY_FORK=no GST_PLUGIN_SYSTEM_PATH=$sysroot/usr/lib/arm-linux-gnueabihf/gstreamer-1.0
    configure "$build" --cross-file "$work/qemu.ini" --cross-file "$root/tests/rigs/cortex-a9.ini"
    test_build "$build" "$(choose_tests 'rows|driver|element-.*' '.*')"
    [[ -z $only ]] || return 0

    $short || skip "qemu-user cannot follow 'delcore emulate' and 'delcore kernel' into other programs"

    quietly ninja -C "$build" tests/rows/check-rows tests/rigs/digests
    "${qemu[@]}" "$build/tests/rows/check-rows" --report >"$work/rows.txt"
    $short || cat "$work/rows.txt"
    record "the rows run NEON code" check_report "$work/rows.txt" || true
    record "the elements give the host's bytes" compare_with_host || true
    record "delcore selftest" quietly "$work/delcore" selftest || true
}
