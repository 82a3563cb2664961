#!/usr/bin/env python3
"""Builds every firmware image with the vendor's toolchain, and prints its size or its error."""

import argparse
import os
import subprocess
import sys
import textwrap
from pathlib import Path

sys.dont_write_bytecode = True
import images  # noqa: E402

PROGRAMS = ["clang", "elcore-elvis-elf-objcopy"]


def find_programs(toolchain: Path) -> Path:
    for folder in (toolchain, toolchain / "bin"):
        if all(os.access(str(folder / program), os.X_OK) for program in PROGRAMS):
            return folder
    sys.exit(f"{toolchain} is not the vendor's toolchain: neither it nor its bin has {' and '.join(PROGRAMS)}")


def build(image: images.Image, toolchain: Path, level: str, layout: Path, folder: Path) -> bool:
    output = folder / f"{image.name}.fw.bin"
    # The stub comes first, since the DSP starts at address 0.
    sources = [images.SILICON / "start.s", images.SILICON / "entry.c", *image.sources]
    command = [images.SILICON / "build-image.sh", toolchain, level, layout, output, *images.INCLUDES, image.name_entry()]
    done = subprocess.run([str(word) for word in command + sources], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    built = done.returncode == 0

    print(f"{output.name:24}" + (f"{output.stat().st_size:6} bytes" if built else "failed"))
    print(textwrap.indent(done.stdout.decode(errors="replace"), "    "), end="", flush=True)
    return built


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="the build's images.txt")
    parser.add_argument("folder", type=Path, help="where the images go")
    parser.add_argument("toolchain", type=Path)
    parser.add_argument("-O", dest="level", choices="0123s", default="s", help="the optimisation level (s)")
    parser.add_argument("--some-will-do", action="store_true", help="fail only if no image is built")
    options = parser.parse_args()
    toolchain = find_programs(options.toolchain)
    layout, listed = images.read_list(options.list)

    options.folder.mkdir(parents=True, exist_ok=True)
    results = [
        build(image, toolchain, options.level, layout, options.folder) for image in listed if image.name != images.USER
    ]
    print(f"Built {sum(results)} of {len(results)} images at -O{options.level} in {options.folder}")
    if not all(results):
        print("With backend=auto, the operations of the others run on the CPU")
    return 0 if (any if options.some_will_do else all)(results) else 1


sys.exit(main())
