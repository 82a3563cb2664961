#!/usr/bin/env bash
# Cross-builds the plugin in the arm rig's folders, and counts its instructions in qemu-user.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
source "$root/tests/scripts/packages.sh"
source "$root/tests/rigs/builds.sh"
work=$root/build-rigs/arm
# Only these are loaded, so their packages' dependencies are not needed.
stock_packages=(gstreamer1.0-plugins-{base,good,bad})
stock_plugins=(deinterlace videoconvertscale videofilter gaudieffects bayer compositor overlaycomposition)

usage() {
    cat <<'TEXT'
Usage: ./run bench arm [-Os] [TABLE...] [CASE...]

Counts instructions for each pixel of a frame, on one thread. It is no timing.

  armhf      the board's Cortex-A9, beside the stock elements
  arm64      aarch64, beside the stock elements and libyuv
  portable   the C that the DSP runs, compiled for the Cortex-A9 by clang -Os without SIMD
  -Os        builds the first two for size, as a board's system is, and not with -O2

The default is all three tables, or the first two if cases are named.
The cases are in tests/bench/arm/cases.c.
TEXT
}

get_stock_plugins() {
    local contents="${stock_packages[*]} ${stock_plugins[*]}" name

    stock=$work/$architecture-stock
    [[ $(cat "$stock/.contents" 2>/dev/null) != "$contents" ]] || return 0
    update_package_lists
    (cd "$work/apt/cache/archives" &&
        quietly private_apt "$architecture" apt-get download "${stock_packages[@]}")
    unpack_downloads "$stock"
    for name in "${stock_plugins[@]}"; do
        mv "$stock/usr/lib/$triple/gstreamer-1.0/libgst$name.so" "$stock"
    done
    rm -r "${stock:?}/usr"
    cp "$sysroot/usr/lib/$triple/gstreamer-1.0/libgstcoreelements.so" "$stock"
    echo "$contents" >"$stock/.contents"
}

prepare() {
    choose_processor "$1"
    make_sysroot
    get_stock_plugins
    [[ $level == 2 ]] || build+=-O$level
    [[ -f $build/build.ninja ]] || echo "Building in $build" >&2
    configure_cross "$build" -Doptimization="$level"
    quietly ninja -C "$build" gst/libgstdelcore.so tests/bench/arm/{count,libqemu-counter.so}
}

# count [QEMU_OPTION...] PROGRAM: in an empty environment, so that no DELCORE_ or GST_ variable changes a figure.
count() {
    env -i PATH="$PATH" GST_REGISTRY_FORK=no GST_REGISTRY="$build/bench-registry.bin" \
        GST_PLUGIN_SYSTEM_PATH="$stock" GST_PLUGIN_PATH="$build/gst" \
        "${qemu[@]}" -plugin "$build/tests/bench/arm/libqemu-counter.so" "$@" "${cases[@]}"
}

print_tuned() {
    prepare "$1"
    printf '\nInstructions for each pixel of 1080p on a %s (%s), gcc -O%s; ! misses its target.\n' \
        "${cpu/cortex-a/Cortex-A}" "$architecture" "$level"
    count "$build/tests/bench/arm/count"
}

print_portable() {
    local portable=$work/portable

    need_packages "${portable_bench_packages[@]}"
    prepare armhf
    configure_cross "$portable" --cross-file "$root/tests/bench/arm/clang.ini" \
        -Dorc=disabled -Dtools=disabled -Dtests=disabled -Dwerror=false
    quietly meson compile -C "$portable" delcore:shared_library
    printf '\nPortable C, for each pixel of 640x360 on a Cortex-A9, clang -Os; ! misses its target.\n'
    count -E DELCORE_SIMD=none -E "LD_LIBRARY_PATH=$portable/libdelcore" \
        "$build/tests/bench/arm/count" --portable
}

level=2 tables=() cases=()
for word; do
    case $word in
    -h | --help) usage && exit ;;
    -Os) level=s ;;
    -*) usage >&2 && exit 2 ;;
    armhf | arm64 | portable) tables+=("$word") ;;
    *) cases+=("$word") ;;
    esac
done
if ((${#tables[@]} == 0)); then
    tables=(armhf arm64)
    ((${#cases[@]})) || tables+=(portable)
fi

mkdir -p "$work"
for table in "${tables[@]}"; do
    if [[ $table == portable ]]; then print_portable; else print_tuned "$table"; fi
done
