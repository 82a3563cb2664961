#!/usr/bin/env python3
"""library.py LIBRARY: a program built against the release's headers still links, runs and compiles."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import interface
import tap

LIBRARY = Path(sys.argv[1])
KEEP = '#define KEEP(fact) _Static_assert(fact, "the release has " #fact)\n'


def need_recorded_machine():
    if platform.machine() != "x86_64":
        raise tap.Skip("the release's layouts were recorded on x86-64")


def drop_reserved(released, current):
    """New members may take the place of reserved ones. The size is still compared."""
    starts = {structure.get("name"): offset for structure in released.iter("class-decl")
              for name, offset in interface.list_members(structure) if name == "reserved"}
    for structure in [*released.iter("class-decl"), *current.iter("class-decl")]:
        for member in structure.findall("data-member"):
            if int(member.get("layout-offset-in-bits")) // 8 >= starts.get(structure.get("name"), sys.maxsize):
                structure.remove(member)


def abidiff(*options):
    need_recorded_machine()
    if not shutil.which("abidiff"):
        raise tap.Skip("abigail-tools is not installed")
    released = ElementTree.parse(interface.BASELINE / "library.abi").getroot()
    current = ElementTree.fromstring(interface.read_abi(interface.ROOT, LIBRARY))
    drop_reserved(released, current)
    with tempfile.TemporaryDirectory() as folder:
        for name, tree in ("released", released), ("current", current):
            Path(folder, name).write_text(ElementTree.tostring(tree, encoding="unicode").replace('"', "'") + "\n")
        done = subprocess.run(["abidiff", "--no-added-syms", *options, "released", "current"],
                              cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_symbols_and_soname():
    abidiff("--deleted-fns", "--deleted-vars")


def test_types():
    if ".debug_info" not in interface.run("readelf", "--sections", "--wide", LIBRARY):
        raise tap.Skip("the library has no debugging information")
    abidiff()


def test_headers():
    need_recorded_machine()
    done = interface.compile_with_headers(interface.ROOT, KEEP + (interface.BASELINE / "headers.txt").read_text(), "-fsyntax-only")
    assert done.returncode == 0, done.stderr


tap.run(tap.find_cases(globals()))
