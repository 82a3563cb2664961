#!/usr/bin/env python3
"""Dependencies point down: a folder includes only its own headers and those of the layers below."""

import re
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]
# Lowest first. A file belongs to the longest entry that begins its path.
LAYERS = [
    "dsp_kernels/",
    "dsp_kernels/host/",
    # The error domain and the debug log depend on nothing, and all of the library shares them.
    "libdelcore/include/delcore/error.h",
    "libdelcore/debug.h",
    "link/",
    "libdelcore/uapi/",
    "libdelcore/include/",
    "libdelcore/hardware/",
    "libdelcore/driver/",
    "libdelcore/preload/",
    "libdelcore/device/",
    "libdelcore/stream/",
    "libdelcore/ops/",
    "libdelcore/",
    "libdelcore/tools/",
    "gst/tracer/",
    "gst/base/",
    "gst/elements/",
    "gst/",
]
PUBLIC = {f"delcore/{path.name}": str(path.relative_to(ROOT)) for path in ROOT.glob("*/include/delcore/*.h")}
PUBLIC["delcore/delcore.h"] = "libdelcore/include/delcore/delcore.h.in"


def find_layer(path):
    return LAYERS.index(max((layer for layer in LAYERS if path.startswith(layer)), key=len))


def list_includes():
    for top in "dsp_kernels", "link", "libdelcore", "gst":
        for path in sorted((ROOT / top).rglob("*.[ch]")):
            for mark, name in re.findall(r'^#\s*include (["<])(.*)[">]', path.read_text(), re.MULTILINE):
                header = PUBLIC.get(name) if mark == "<" else name
                if header and (ROOT / header).exists():
                    yield str(path.relative_to(ROOT)), header


def test_no_file_includes_a_higher_layer():
    includes = list(list_includes())
    assert len(includes) > 500, len(includes)
    # A family's host.c and Orc routines are host code, though they lie beside its portable sources.
    upward = [(file, header) for file, header in includes if find_layer(header) > find_layer(file)
              and not (file.endswith(("/host.c", "-orc.c")) and header.startswith("dsp_kernels/host/"))]
    assert not upward, upward


def test_the_plugin_uses_only_the_public_interface():
    private = [(file, header) for file, header in list_includes()
               if file.startswith("gst/") and not header.startswith("gst/") and header not in PUBLIC.values()]
    assert not private, private


tap.run(tap.find_cases(globals()))
