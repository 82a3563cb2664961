#!/usr/bin/env python3
"""reference.py GENERATOR [ELEMENT...]: docs/elements.md is current, but for elements that this GStreamer cannot build."""

import difflib
import re
import subprocess
import sys
from pathlib import Path

import tap

# The formats and interlace modes of pads can be compared only on the version of GStreamer that the page names.
VERSION = r"listed for GStreamer [\d.]+"
FORMATS = r"(?<=`video/x-raw` in ).*"


def test_reference_is_current():
    page = (Path(__file__).resolve().parents[2] / "docs/elements.md").read_text()
    for name in sys.argv[2:]:
        page = re.sub(rf"^\| \[`{name}`.*?\n|^## {name}\n.*?(?=^## )", "", page, flags=re.M | re.S)
    fresh = subprocess.check_output([sys.argv[1]], text=True)
    if re.search(VERSION, page)[0] != re.search(VERSION, fresh)[0]:
        page, fresh = (re.sub(f"{VERSION}|{FORMATS}", "", text) for text in (page, fresh))
    assert page == fresh, "run ./run reference\n" + "\n".join(difflib.unified_diff(page.splitlines(), fresh.splitlines(), n=0))


tap.run(tap.find_cases(globals()))
