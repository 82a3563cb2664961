#!/usr/bin/env python3
"""reference.py GENERATOR [ELEMENT...]: docs/elements.md is current, but for elements that this GStreamer cannot build."""

import difflib
import re
import subprocess
import sys
from pathlib import Path

import tap


def test_reference_is_current():
    page = (Path(__file__).resolve().parents[2] / "docs/elements.md").read_text()
    for name in sys.argv[2:]:
        page = re.sub(rf"^\| \[`{name}`.*?\n|^## {name}\n.*?(?=^## )", "", page, flags=re.M | re.S)
    fresh = subprocess.check_output([sys.argv[1]], text=True)
    assert page == fresh, "run ./run reference\n" + "\n".join(difflib.unified_diff(page.splitlines(), fresh.splitlines(), n=0))


tap.run(tap.find_cases(globals()))
