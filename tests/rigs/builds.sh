# Sourced: packages and builds for other machines, kept in $work.

# apt-get for ARCHITECTURE, with a state of its own: no root, and the host's packages stay as they are.
private_apt() {
    local state=$work/apt

    mkdir -p "$state"/{lists,cache/archives}/partial
    : >"$state/status"
    "$2" -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o Acquire::Languages=none \
        -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" \
        -o "Dir::Cache=$state/cache" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" "${@:3}"
}

# configure BUILD OPTION...: without debugging information, which is a third of the time.
configure() {
    [[ -f $1/build.ninja ]] || quietly meson setup "$1" "$root" -Dwerror=true -Ddebug=false "${@:2}"
}

# choose_processor armhf|arm64: sets what the functions below, and their callers, use.
choose_processor() {
    local emulator

    architecture=$1
    target_packages=(libc6-dev libglib2.0-dev liborc-0.4-dev libgstreamer1.0-dev
        libgstreamer-plugins-base1.0-dev libpango1.0-dev fonts-dejavu-core)
    case $architecture in
    armhf)
        cpu=cortex-a9 triple=arm-linux-gnueabihf emulator=qemu-arm cross_options=()
        target_packages+=(libjson-glib-dev gstreamer1.0-tools gstreamer1.0-plugins-base
            gstreamer1.0-plugins-good)
        ;;
    arm64)
        cpu=cortex-a53 triple=aarch64-linux-gnu emulator=qemu-aarch64 cross_options=(-Dtools=disabled)
        target_packages+=(libyuv-dev)
        ;;
    esac
    sysroot=$work/$architecture-sysroot
    build=$work/$architecture
    qemu=("$emulator" -cpu "$cpu" -L "$sysroot")
}

# unpack_downloads FOLDER: fills it with what private_apt has fetched, and forgets those packages.
unpack_downloads() {
    rm -rf "$1" && mkdir "$1"
    find "$work/apt/cache/archives" -name '*.deb' -print0 |
        xargs -0 -P "$(nproc)" -I{} dpkg-deb -x {} "$1"
    rm -rf "$work/apt"
}

update_package_lists() {
    rm -rf "$work/apt"
    # Not every source of packages has every architecture, and the download says whether enough do.
    quietly private_apt "$architecture" apt-get update || true
}

make_sysroot() {
    need_packages "${build_packages[@]}" "gcc-$triple" "libc6-dev-$architecture-cross" qemu-user
    [[ $(cat "$sysroot/.packages" 2>/dev/null) != "${target_packages[*]}" ]] || return 0

    echo "Making a sysroot in $sysroot" >&2
    update_package_lists
    quietly private_apt "$architecture" apt-get install -y --download-only --no-install-recommends \
        "${target_packages[@]}"
    unpack_downloads "$sysroot"
    find "$sysroot"/{lib,usr/lib} -type l -lname '/*' | while read -r link; do
        ln -sfnr "$sysroot$(readlink "$link")" "$link"
    done
    echo "${target_packages[*]}" >"$sysroot/.packages"
    # So that builds which are already there find its new packages.
    touch -c "$work/$architecture"*.ini
}

# configure_cross BUILD OPTION...
configure_cross() {
    # Meson configures again whenever this file is written.
    [[ -f $1/build.ninja ]] || cat >"$1.ini" <<TEXT
[constants]
sysroot = '$sysroot'
[binaries]
exe_wrapper = ['${qemu[0]}', '-cpu', '$cpu', '-L', sysroot]
[properties]
test_command = '$1-delcore'
TEXT
    configure "$1" --cross-file "$1.ini" --cross-file "$root/tests/rigs/$cpu.ini" \
        "${cross_options[@]}" "${@:2}"
}
