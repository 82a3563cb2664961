#!/usr/bin/env python3
"""exports.py LIBRARY PLUGIN: they export what is declared, nothing else, and all that was released.

exports.py --update adds the headers' new declarations to the list of released functions.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIST = ROOT / "libdelcore/exports.txt"


def exported(path):
    listing = subprocess.check_output(["nm", "-DP", "--defined-only", path], text=True)
    # Older linkers add _init, _end and the like.
    return {line.split()[0] for line in listing.splitlines() if not line.startswith("_")}


def find_declarations():
    headers = "".join(path.read_text() for path in ROOT.glob("*/include/delcore/*.h"))
    return set(re.findall(r"^DELCORE_API\b[^(;]*?(\w+)\(", headers, re.MULTILINE))


def test_exports_are_the_declarations():
    declared = find_declarations()
    assert declared == exported(LIBRARY), declared ^ exported(LIBRARY)
    assert declared and all(name.startswith("delcore_") for name in declared), declared


def test_released_functions_stay():
    listed, actual = set(LIST.read_text().split()), exported(LIBRARY)
    assert listed <= actual, f"programs that use {listed - actual} would break: keep them, or raise the soversion"


def test_plugin_exports_only_its_entry():
    assert exported(PLUGIN) == {"gst_plugin_delcore_get_desc", "gst_plugin_delcore_register"}, exported(PLUGIN)


if sys.argv[1:] == ["--update"]:
    LIST.write_text("".join(f"{name}\n" for name in sorted(find_declarations() | set(LIST.read_text().split()))))
else:
    import tap

    LIBRARY, PLUGIN = sys.argv[1:]
    tap.run(tap.find_cases(globals()))
