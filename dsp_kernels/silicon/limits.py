#!/usr/bin/env python3
"""limits.py IMAGES.txt [NAME...]: holds firmware to the DSP's limits, without its toolchain.

The vendor's compiler is a clang, so clang for three other 32-bit processors stands in for it.
Prints each image's size, stack and call depth, and exits with 1 if one breaks a rule.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, FrozenSet, List, NamedTuple, Set, Tuple

sys.dont_write_bytecode = True
import headers  # noqa: E402
from images import INCLUDES, ROOT, SILICON, USER, Image, read_list  # noqa: E402

TOOLS = ["clang", "ld.lld", "llvm-readelf"]
# Each has a divide instruction and floats, as the DSP has, and no compressed instructions.
TARGETS = {
    "arm": "--target=armv7a-none-eabihf -mcpu=cortex-a15 -mfpu=vfpv4 -marm",
    "riscv": "--target=riscv32-none-elf -march=rv32imf -mabi=ilp32f -msmall-data-limit=0 -mno-relax",
    "mips": "--target=mipsel-none-elf -march=mips32r2 -mno-abicalls -G0",
}
SHIPPED_LEVEL = "-Os"
LEVELS = [SHIPPED_LEVEL, "-O0"]
FLAGS = """-std=c99 -ffreestanding -ffp-contract=off -fno-jump-tables -ffunction-sections -fdata-sections
    -fno-pic -fno-stack-protector -Wall -Wextra -Werror -Wno-atomic-alignment""".split()
MAX_SIZE = 24 * 1024
STACK_LIMIT = 3 * 1024
MAX_DEPTH = 12
STUB = {"silicon_read", "silicon_write"}
WIDE_MEMBER = re.compile(r"\b(?:u?int64_t|long|double)\b[^;(]*;")


class Function(NamedTuple):
    signature: str
    frame: int
    callees: Set[str]
    indirect_signatures: Set[str]
    mentioned: Set[str]  # symbols whose address it takes
    faults: Set[str]


class Unit(NamedTuple):
    """One compiled file. A static function's name ends in the file's, after a space."""

    object_file: Path
    functions: Dict[str, Function]


class Report(NamedTuple):
    size: int
    stack: int
    deepest: List[str]
    faults: List[str]


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def find_signature(text: str) -> str:
    """The types in the LLVM argument list that @text starts with, without names and attributes."""
    arguments, depth = [""], 0
    for character in text:
        depth += (character in "([{<") - (character in ")]}>")
        if depth < 0:
            break
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return ",".join(re.sub(r"\.\d+| .*", "", re.sub(r" x ", "x", argument.strip())) for argument in arguments)


def read_functions(code: str, stack_usage: str, source: Path) -> Dict[str, Function]:
    local = set(re.findall(r"^define internal [^@]*@([\w.]+)", code, re.M))
    frames = {name: (int(size), kind) for name, size, kind in re.findall(r"([\w.]+)\t(\d+)\t(\w+)", stack_usage)}
    functions = {}

    def qualify(names: List[str]) -> Set[str]:
        return {f"{name} {source}" if name in local else name for name in names if not name.startswith("llvm.")}

    for name, arguments, body in re.findall(r"^define [^@]*@([\w.]+)\(([^\n]*)\n(.*?)^}", code, re.M | re.S):
        frame, kind = frames[name]
        faults = {f"{name} has a stack frame of no fixed size"} if kind != "static" else set()
        if re.search(r"\b(load atomic|store atomic|atomicrmw|cmpxchg|fence) |@__atomic_|@__sync_", body):
            faults.add(f"{name} uses atomics")
        functions[qualify([name]).pop()] = Function(
            find_signature(arguments),
            frame,
            qualify(re.findall(r"@([\w.]+)\(", body)),
            {find_signature(rest) for rest in re.findall(r"\bcall [^@\n]*?%[\w.]+\((.*)", body)},
            qualify(re.findall(r"@([\w.]+)(?![\w.(])", body)),
            faults,
        )
    return functions


def compile_unit(source: Path, options: Tuple[str, ...], stem: Path) -> Unit:
    code, object_file = stem.with_suffix(".ll"), stem.with_suffix(".o")
    run("clang", *options, *FLAGS, *INCLUDES, "-S", "-emit-llvm", "-o", code, source)
    # The calls are read from the optimised code, so it must not be optimised again.
    run("clang", *options, "-w", "-Qunused-arguments", "-ffunction-sections", "-fdata-sections", "-fno-pic",
        "-Xclang", "-disable-llvm-passes", "-fstack-usage", "-c", "-o", object_file, code)  # fmt: skip
    usage = stem.with_suffix(".su")
    return Unit(object_file, read_functions(code.read_text(), usage.read_text() if usage.exists() else "", source))


def walk_calls(functions: Dict[str, Function]) -> Tuple[int, List[str], Set[str]]:
    """The most stack, the longest chain of calls, and the faults of what `start` can reach.

    A call through a pointer may reach any function of its type whose address is taken.
    """
    reached, waiting = set(), ["start"]
    while waiting:
        name = waiting.pop()
        if name in functions and name not in reached:
            reached.add(name)
            waiting += functions[name].callees | functions[name].mentioned
    pointed_at = reached & {name for caller in reached for name in functions[caller].mentioned}
    faults = {fault for name in reached for fault in functions[name].faults}
    known: Dict[Tuple[str, FrozenSet[str]], Tuple[int, List[str]]] = {}

    def descend(name: str, entered: FrozenSet[str], direct_callers: FrozenSet[str]) -> Tuple[int, List[str]]:
        if name not in functions:
            return 0, [name]
        if name in direct_callers:
            faults.add(f"{name.split()[0]} is recursive")
            return 0, []
        if (name, entered) not in known:
            function = functions[name]
            below = [descend(callee, entered, direct_callers | {name}) for callee in sorted(function.callees)]
            for callee in sorted(pointed_at - entered):
                if functions[callee].signature in function.indirect_signatures:
                    below.append(descend(callee, entered | {callee}, frozenset()))
            known[name, entered] = (
                function.frame + max((stack for stack, _ in below), default=0),
                [name.split()[0]] + max((chain for _, chain in below), key=len, default=[]),
            )
        return known[name, entered]

    return (*descend("start", frozenset(), frozenset()), faults)


def read_sections(units: List[Unit], output: Path) -> Tuple[int, Set[str]]:
    """The size, and any data and outside calls. Unused code counts: the vendor's linker may keep it."""
    run("ld.lld", "-r", "-o", output, *(unit.object_file for unit in units))
    listing = run("llvm-readelf", "--sections", "--symbols", "--relocations", "--wide", output)
    size, faults = 0, set()
    for name, length, flags in re.findall(r"\] (\S+) +(?:PROGBITS|NOBITS) +\w+ \w+ (\w+) \w+ +(\w*A\w*)", listing):
        size += int(length, 16)
        if "X" not in flags and int(length, 16) > 0:
            faults.add(f"{'writable' if 'W' in flags else 'constant'} data in {name}")
    undefined = set(re.findall(r" UND (\w+)", listing)) - STUB
    for caller, relocations in re.findall(r"^Relocation section '\.rela?\.text\.(\S+)'(.*?)^$", listing, re.M | re.S):
        faults |= {f"{caller} calls {name}" for name in undefined & set(relocations.split())}
    return size, faults


def find_wide_members(image: Image) -> List[str]:
    """The host and the DSP may align 64 bits differently."""
    return [
        f"{header.name} has a 64-bit member: {' '.join(member.split())}"
        for header in headers.find_headers(ROOT, image.sources)
        for definition in headers.find_types(headers.read_code(header))
        for member in WIDE_MEMBER.findall(definition)
    ]


def judge(image: Image, level: str, units: List[Unit], output: Path) -> Report:
    size, faults = read_sections(units, output)
    stack, deepest, call_faults = walk_calls({name: f for unit in units for name, f in unit.functions.items()})
    faults |= call_faults | set(find_wide_members(image))
    if len(deepest) > MAX_DEPTH:
        faults.add(f"calls are more than {MAX_DEPTH} deep: {' > '.join(deepest)}")
    if level == SHIPPED_LEVEL and size > MAX_SIZE:
        faults.add(f"the size is over {MAX_SIZE} bytes")
    if level == SHIPPED_LEVEL and stack >= STACK_LIMIT:
        faults.add(f"the stack is not under {STACK_LIMIT} bytes")
    return Report(size, stack, deepest, sorted(faults))


def measure(images: List[Image]) -> Dict[Tuple[str, str, str], Report]:
    """A report for each image, level and target. A file that images share is compiled once."""
    builds = {}
    for image in images:
        for level in LEVELS:
            for target, machine in TARGETS.items():
                options = (*machine.split(), level)
                builds[image, level, target] = [(SILICON / "entry.c", (*options, image.name_entry()))]
                builds[image, level, target] += [(source, options) for source in image.sources]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = sorted({job for build in builds.values() for job in build})
        units = {job: pool.submit(compile_unit, *job, Path(folder, str(i))) for i, job in enumerate(jobs)}
        return {
            (image.name, level, target): judge(image, level, [units[job].result() for job in build], Path(folder, "all"))
            for (image, level, target), build in builds.items()
        }


def read_images(path: Path) -> List[Image]:
    """Whole images: with the layout's version, and the user's with the least that a kernel does."""
    layout, listed = read_list(path)
    extras = {USER: (SILICON / "plain-kernel.c",)}
    return [Image(name, (*sources, layout, *extras.get(name, ()))) for name, sources in listed]


def main(path: str, *names: str) -> int:
    reports = measure([image for image in read_images(Path(path)) if image.name in names or not names])
    places: Dict[Tuple[str, str], List[str]] = {}
    print(f"{'image':24}{'level':7}{'target':7}{'bytes':>7}{'stack':>7}{'calls':>7}")
    for (name, level, target), report in reports.items():
        print(f"{name:24}{level:7}{target:7}{report.size:7}{report.stack:7}{len(report.deepest):7}")
        for fault in report.faults:
            places.setdefault((name, fault), []).append(f"{target} {level}")
    for (name, fault), where in places.items():
        print(f"{name}: {fault} ({', '.join(where)})")
    return 1 if places else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
