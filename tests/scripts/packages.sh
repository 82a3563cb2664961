# Sourced: the Debian packages of each task, and how they are installed.

build_packages=(gcc libc6-dev meson ninja-build pkg-config libglib2.0-dev libjson-glib-dev libpango1.0-dev
    liborc-0.4-dev liborc-0.4-dev-bin libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
    gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good)
demo_packages=(gstreamer1.0-libav fonts-dejavu-core)
test_packages=(
    gstreamer1.0-x fonts-dejavu-core
    gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
    clang lld llvm
    pciutils
    python3-opencv
    git groff-base abigail-tools
    gstreamer1.0-libav gstreamer1.0-plugins-bad python3-gst-1.0 gir1.2-gst-rtsp-server-1.0
)
bench_packages=(gstreamer1.0-libav gstreamer1.0-plugins-bad libyuv-dev g++ libopencv-imgproc-dev libopencv-dnn-dev)
# Each processor adds its cross compiler and qemu-user: see make_sysroot.
arm_rig_packages=(pciutils)
portable_bench_packages=(clang)
kernel_rig_packages=(qemu-system-x86 cpio kmod xz-utils iproute2 libdrm2)
lint_packages=(clang-format clang-tidy git)

# Quiet unless it fails, so that a command's output is its own.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

need_packages() {
    local package missing=() as_root=()

    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. Needed, by Debian's names: $*" >&2
        return 0
    fi
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    if ! { "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
            -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}" >/dev/null; }; then
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
        return 1
    fi
    has_new_packages=1
}
