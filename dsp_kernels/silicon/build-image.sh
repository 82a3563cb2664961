#!/bin/sh
# build-image.sh TOOLCHAIN LEVEL LAYOUT.c IMAGE ARGUMENT...: one firmware image, by the vendor's
# toolchain, whose bin folder TOOLCHAIN is. An IMAGE named *.s gets one file's assembly instead.
set -eu
toolchain=$(CDPATH='' cd -- "$1" && pwd)
level=$2 layout=$3 image=$4
shift 4
pram_size=32768
trap 'rm -f "$image.elf" "$image.new"' EXIT
rm -f "$image"

# Its clang finds the assembler and the linker only there.
PATH=$toolchain:$PATH
export PATH

compile() {
    "$toolchain/clang" -target elcore -mcpu=elcore30m -Wa,-mcx7 "-O$level" -std=c99 \
        -ffreestanding -ffp-contract=off "$@"
}

# A jump table is constant data, which the DSP cannot read. An old clang lacks the option.
if compile -fno-jump-tables -S -o "$image.new" "$layout" >/dev/null 2>&1; then
    set -- -fno-jump-tables "$@"
fi
rm -f "$image.new"
case $image in *.s)
    compile -S -o "$image" "$@"
    exit
    ;;
esac

compile -nostartfiles -o "$image.elf" "$@" "$layout"
"$toolchain/elcore-elvis-elf-objcopy" --set-section-flags .bss=alloc,load,contents -O binary \
    "$image.elf" "$image.new"
# By this the library knows an image from another release before it runs it.
printf '\ndelcore-layout 1 %s\n' "$(sed -n 's/.*return 0x\(.*\)u;/\1/p' "$layout")" >>"$image.new"

size=$(wc -c <"$image.new")
if [ "$size" -gt "$pram_size" ]; then
    echo "it would have $size bytes, and PRAM holds $pram_size" >&2
    exit 1
fi
mv "$image.new" "$image"
