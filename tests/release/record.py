#!/usr/bin/env python3
"""record.py [SOURCE BUILD]: writes baseline/ with the release's own code.

Without arguments it builds the release from this repository's history. SOURCE and BUILD name a copy
of the release and a build of it with debugging information. It needs an x86-64 machine, the packages
of `./run test`, and gcc-aarch64-linux-gnu.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

sys.dont_write_bytecode = True
import interface
from interface import BASELINE, HERE, ROOT, run

RELEASE = "034e28d"


def build_release(source: Path, build: Path) -> None:
    source.mkdir()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    run("meson", "setup", "-Dtests=disabled", build, source)
    run("ninja", "-C", build)


def write_lines(name: str, lines: Iterable[str]) -> None:
    (BASELINE / name).write_text("".join(f"{line}\n" for line in lines))


def describe_elements(work: Path) -> str:
    run("gcc", f"-I{ROOT}", '-DBASELINE=""', HERE / "elements.c", HERE / "describe.c", ROOT / "tests/inspect/listing.c",
        "-o", work / "elements", *run("pkg-config", "--cflags", "--libs", "gstreamer-1.0").split())
    return run(work / "elements", "--describe")


def build_kernel(delcore: Path, work: Path) -> None:
    """Stripped, which keeps this machine's paths out of the file, and with small pages, which keep it short."""
    compilers = ("gcc", "arm-linux-gnueabihf-gcc", "aarch64-linux-gnu-gcc")
    for name in compilers:
        (work / name).write_text(f'#!/bin/sh\nexec {shutil.which(name)} -s -Wl,-z,max-page-size=4096 "$@"\n')
        (work / name).chmod(0o755)
    run(delcore, "kernel", "build", HERE / "kernel.c", *(f"--cc={name}" for name in compilers[1:]),
        "-o", BASELINE / "kernel.dck", env=os.environ | {"PATH": f"{work}:{os.environ['PATH']}"})


def record(source: Path, build: Path, work: Path) -> None:
    delcore = build / "libdelcore/tools/delcore"
    os.environ.update(GST_PLUGIN_PATH=str(build / "gst"), GST_REGISTRY=str(work / "registry"))
    shutil.rmtree(BASELINE, ignore_errors=True)
    (BASELINE / "images").mkdir(parents=True)
    for image in (build / "libdelcore/preload").glob("*.fw.bin"):
        shutil.copy(image, BASELINE / "images")
    build_kernel(delcore, work)
    (BASELINE / "elements.txt").write_text(describe_elements(work))
    (BASELINE / "library.abi").write_text(interface.read_abi(source, build / "libdelcore/libdelcore.so"))
    write_lines("headers.txt", dict.fromkeys(interface.list_header_facts(source)))
    write_lines("flags.txt", interface.list_flags(delcore))
    write_lines("reports.txt", interface.drop_implied(interface.list_report_members(delcore)))
    write_lines("trace.txt", interface.drop_implied(interface.list_trace_members(build / "gst")))


def main() -> None:
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        source, build = [Path(word).resolve() for word in sys.argv[1:]] or [work / "source", work / "build"]
        if len(sys.argv) == 1:
            build_release(source, build)
        record(source, build, work)


main()
