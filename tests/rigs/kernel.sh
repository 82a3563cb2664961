# Linux in QEMU, with true dma-bufs, cameras, displays, PCIe ports and soft RoCE. The guest has no
# network, and runs the host's binaries from shared folders.

build=$host_build
parts=$work/parts

unpack() {
    (cd "$work/apt" && quietly private_apt amd64 apt-get download "$1")
    dpkg-deb -x "$work/apt/$1"_*.deb "$parts"
}

get_parts() {
    [[ $(uname -m) == x86_64 ]] || { echo "This rig needs an x86-64 host." >&2 && return 1; }
    need_packages "${build_packages[@]}" "${kernel_rig_packages[@]}"
    [[ ! -e $parts/.complete ]] || return 0

    echo "Unpacking a kernel in $parts" >&2
    rm -rf "$parts"
    quietly private_apt amd64 apt-get update || true
    # Debian 12's default kernel can make no dma-buf for a program.
    unpack "$(private_apt amd64 apt-cache depends linux-image-6.12-amd64 | awk '/Depends/ { print $2 }')"
    # Installed, the package of kmssink would bring a hundred more, and the next replace busybox.
    unpack gstreamer1.0-plugins-bad
    unpack busybox-static
    [[ -d $parts/lib/modules ]] || ln -s usr/lib "$parts/lib"
    PATH=$PATH:/usr/sbin depmod -b "$parts" "$(ls "$parts/lib/modules")"
    rm -rf "$work/apt"
    touch "$parts/.complete"
}

make_initramfs() {
    local tree=$work/initramfs module

    rm -rf "$tree" && mkdir -p "$tree/etc"
    cp "$parts/bin/busybox" "$root/tests/rigs/guest/init" "$tree"
    cp -a /etc/ld.so.cache /etc/alternatives "$tree/etc"
    for module in netfs 9pnet 9pnet_virtio 9p; do
        xz -dc "$(find "$parts/lib/modules/" -name "$module.ko.xz")" >"$tree/$module.ko"
    done
    printf '%s=%q\n' root "$root" build "$build" work "$work" results "$results" short "$short" \
        only "$only" >"$tree/settings"
    (cd "$tree" && find . | cpio --quiet -o -H newc) >"$work/initramfs.cpio"
}

run_rig() {
    "$root/run" build
    make_initramfs
    cd "$work"
    rm -rf scratch monitor.in && mkdir scratch && mkfifo monitor.in && : >monitor.out

    local share=local,security_model=none,multidevs=remap
    # The guest's second serial port leads to QEMU's monitor, so that a test can unplug a device.
    timeout --foreground 1800 qemu-system-x86_64 -accel tcg -M q35 -cpu max -smp 2 -m 1024 -nic none \
        -display none -vga none -no-reboot -kernel "$parts"/boot/vmlinuz-* -initrd initramfs.cpio \
        -append 'console=ttyS0 quiet panic=-1 oops=panic mitigations=off' \
        -chardev pipe,id=monitor,path=monitor -mon monitor \
        -serial file:console.log -serial file:monitor.in \
        -virtfs "$share,mount_tag=usr,readonly=on,path=/usr" \
        -virtfs "$share,mount_tag=root,readonly=on,path=$root" \
        -virtfs "$share,mount_tag=build,readonly=on,path=$build" \
        -virtfs "$share,mount_tag=work,path=$work" \
        -virtfs "$share,mount_tag=results,path=$results" \
        -device virtio-gpu-pci,xres=640,yres=480 \
        -global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off \
        -device pcie-root-port,id=used,chassis=1,addr=10,x-speed=5,x-width=4 \
        -device pcie-root-port,id=empty,chassis=2,addr=11,x-speed=5,x-width=4 \
        -device virtio-rng-pci,id=card,bus=used,aer=on </dev/null

    grep -H "^not ok" "$results"/* || true
    if ! grep -q '^The guest has finished' console.log || grep -q '^not ok' "$results"/*; then
        tail -n 60 console.log
    fi
    grep -q '^The guest has finished' console.log
}
