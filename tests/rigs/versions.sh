# The tests, built against other versions of GStreamer from conda-forge.

# There is no build of the board's 1.16, so 1.14 stands in for it.
versions=(1.14 1.24 1.28)
! $short || versions=(1.14 1.28)
[[ -z ${DELCORE_RIG_VERSIONS:-} ]] || read -ra versions <<<"$DELCORE_RIG_VERSIONS"

get_parts() {
    need_packages "${build_packages[@]}"
    command -v micromamba >/dev/null || { echo "This rig needs micromamba on PATH." >&2 && return 1; }
}

install_version() {
    [[ ! -e $2/.complete ]] || return 0
    local orc=gstreamer-orc

    [[ $1 != 1.14 ]] || orc+='=0.4.32'
    echo "Installing GStreamer $1 in $2" >&2
    rm -rf "$2"
    quietly micromamba create -y -p "$2" --override-channels -c conda-forge "gstreamer=$1" \
        "gst-plugins-base=$1" "gst-plugins-good=$1" "$orc" glib zlib expat
    touch "$2/.complete"
}

test_version() {
    local prefix=$work/gstreamer-$1 build=$work/build-$1

    export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
    mkdir -p "$prefix/tools" && ln -sf ../bin/{orcc,gst-launch-1.0,gst-inspect-1.0} "$prefix/tools"
    PATH=$prefix/tools:$PATH
    # Its GLib starts threads from a helper thread, which a test's child would lack.
    [[ $1 != 1.14 ]] || export CK_FORK=no
    # The command does not use GStreamer. Old GLib's macros make a new compiler warn.
    configure "$build" -Dtools=disabled -Dorc=enabled -Dtests=enabled -Doptimization=1 \
        "-Dc_args=-isystem$prefix/include/glib-2.0" "-Dc_link_args=-Wl,-rpath,$prefix/lib"
    echo "GStreamer $(pkg-config --modversion gstreamer-1.0), Orc $(pkg-config --modversion orc-0.4)"
    test_build "$build" "$(choose_tests 'rows|.*element.*|kernel-running' '.*')"
}

run_rig() {
    local version

    for version in "${versions[@]}"; do
        attempt install_version "$version" "$work/gstreamer-$version"
        ((attempt_status == 0)) || { skip "GStreamer $version could not be installed" && continue; }
        attempt test_version "$version"
        ((attempt_status == 0)) || record "GStreamer $version builds" false || true
    done
}
