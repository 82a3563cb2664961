#!/usr/bin/env python3
"""exports.py LIBRARY PLUGIN: they export what is declared, and nothing else."""

import re
import subprocess
import sys
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]
LIBRARY, PLUGIN = sys.argv[1:]


def exported(path):
    listing = subprocess.check_output(["nm", "-DP", "--defined-only", path], text=True)
    # Older linkers add _init, _end and the like.
    return {line.split()[0] for line in listing.splitlines() if not line.startswith("_")}


def test_exports_are_the_declarations():
    headers = "".join(path.read_text() for path in ROOT.glob("*/include/delcore/*.h"))
    declared = set(re.findall(r"^DELCORE_API\b[^(;]*?(\w+)\(", headers, re.MULTILINE))
    assert declared == exported(LIBRARY), declared ^ exported(LIBRARY)
    assert declared and all(name.startswith("delcore_") for name in declared), declared


def test_plugin_exports_only_its_entry():
    assert exported(PLUGIN) == {"gst_plugin_delcore_get_desc", "gst_plugin_delcore_register"}, exported(PLUGIN)


tap.run(tap.find_cases(globals()))
