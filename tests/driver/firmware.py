#!/usr/bin/env python3
"""firmware.py [FAMILY: SOURCE...]...: what can be checked of firmware without the DSP's toolchain.

32-bit ARM stands in for the DSP, with hardware division, and at -O0 as the images are built.
"""

import functools
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]
SILICON = ROOT / "dsp_kernels/silicon"
PREFIX = "arm-linux-gnueabihf-"
FLAGS = """-std=c99 -O0 -march=armv7ve+fp -marm -ffreestanding -fno-pic -fno-stack-protector
    -fno-unwind-tables -ffunction-sections -fcallgraph-info=su -Wall -Wextra -Werror""".split()
STUB = {"silicon_read", "silicon_write"}
STACK_SIZE = 4096
INDIRECT = "__indirect_call"


def tool(name, *arguments, cwd=None):
    if not shutil.which(PREFIX + name):
        raise tap.Skip(f"{PREFIX}{name} is not installed")
    return subprocess.check_output([PREFIX + name, *arguments], text=True, cwd=cwd)


def bound_stack(graph, address_taken):
    """An upper bound, given that no function recurses through a pointer."""
    frames = {name: int(size) for name, size in re.findall(r'title: "([^"]+)".*\\n(\d+) bytes \(static\)', graph)}
    calls = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)
    assert "(dynamic" not in graph, "a frame has no fixed size"

    @functools.cache
    def depth(name, to_indirect_call):
        """The deepest run of direct calls: any, or one that ends in a call through a pointer."""
        if name == INDIRECT:
            return 0
        below = [depth(callee, to_indirect_call) for caller, callee in calls if caller == name]
        return frames.get(name, 0) + max(below + [-(10**9) if to_indirect_call else 0])

    targets = [name for name in frames if name.split(":")[-1] in address_taken]
    nested = sum(max(depth(name, True), 0) for name in ["start", *targets])
    innermost = max(depth(name, False) - max(depth(name, True), 0) for name in targets)
    return max(depth("start", False), nested + innermost)


def find_faults(family, sources):
    with tempfile.TemporaryDirectory() as folder:
        includes = [f"-I{ROOT}", f"-I{ROOT}/dsp_kernels/include", f"-DDELCORE_KERNEL_MAIN=delcore_{family}_main"]
        tool("gcc", *FLAGS, *includes, "-nostdlib", "-r", "-o", "image.o", SILICON / "entry.c", *sources, cwd=folder)
        undefined = set(tool("nm", "-uj", "image.o", cwd=folder).split()) - STUB
        _, data, bss = map(int, tool("size", "image.o", cwd=folder).splitlines()[1].split()[:3])
        relocations = tool("objdump", "-r", "image.o", cwd=folder)
        graph = "".join(path.read_text() for path in Path(folder).glob("*.ci"))
    address_taken = set(re.findall(r"R_ARM_(?:ABS32|MOVW_ABS_NC) +(?:\.text\.)?(\w+)", relocations))
    stack = bound_stack(graph, address_taken)
    print(f"# {family}: at most {stack} bytes of stack")
    faults = [f"undefined {name}" for name in sorted(undefined)]
    return faults + ["writable data"] * (data + bss > 0) + ["stack"] * (stack >= STACK_SIZE)


def check_family(family, sources):
    faults = find_faults(family, sources)
    assert not faults, faults


def test_check_finds_faults():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bad.c").write_text("""
            int count, outside(void);
            static int row(void) { volatile char line[2100]; return line[0] = outside(); }
            int delcore_bad_main(void) {
                volatile char tile[2100];
                int (*function)(void) = row;
                return tile[0] = function() + count++;
            }""")
        assert find_faults("bad", [Path(folder, "bad.c")]) == ["undefined outside", "writable data", "stack"]


def test_board_abi():
    tool("gcc", "-fsyntax-only", f"-I{ROOT}/libdelcore/uapi", ROOT / "tests/driver/board-abi.c")


def test_image_size_limit():
    with tempfile.TemporaryDirectory() as folder:
        image, objcopy = Path(folder, "a.fw.bin"), Path(folder, "objcopy")
        for size in (32768, 32769):
            objcopy.write_text(f'#!/bin/sh\nfor last; do :; done\nhead -c {size} /dev/zero >"$last"\n')
            objcopy.chmod(0o755)
            done = subprocess.run([SILICON / "build-image.sh", "true", objcopy, image], capture_output=True, text=True)
            assert (done.returncode == 0) == image.exists() == (size == 32768), done
        assert "32769 bytes" in done.stderr


families = {}
for argument in sys.argv[1:]:
    if argument.endswith(":"):
        current = families[argument[:-1]] = []
    else:
        current.append(Path(argument).resolve())
tap.run(
    tap.find_cases(globals())
    + [(f"freestanding-{name}", functools.partial(check_family, name, files)) for name, files in families.items()]
)
