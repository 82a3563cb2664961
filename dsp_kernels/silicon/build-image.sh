#!/bin/sh
# build-image.sh CLANG OBJCOPY IMAGE ARGUMENT...: one firmware image, by the vendor's toolchain.
set -eu
clang=$1 objcopy=$2 image=$3
shift 3
pram_size=32768
trap 'rm -f "$image.elf" "$image.new"' EXIT
rm -f "$image"

# The vendor reports wrong code from -O1 on.
"$clang" -target elcore -mcpu=elcore30m -nostartfiles -Wa,-mcx7 -O0 -std=c99 -ffreestanding \
    -ffp-contract=off -o "$image.elf" "$@"
"$objcopy" --set-section-flags .bss=alloc,load,contents -O binary "$image.elf" "$image.new"

size=$(wc -c <"$image.new")
if [ "$size" -gt "$pram_size" ]; then
    echo "$image would have $size bytes, and PRAM holds $pram_size" >&2
    exit 1
fi
mv "$image.new" "$image"
