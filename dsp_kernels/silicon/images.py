#!/usr/bin/env python3
"""images.py LAYOUT.c [NAME: SOURCE...]...: the list of firmware images, which the build keeps in images.txt."""

import sys
from pathlib import Path
from typing import List, NamedTuple, Tuple

SILICON = Path(__file__).resolve().parent
ROOT = SILICON.parents[1]
INCLUDES = [f"-I{ROOT}", f"-I{ROOT}/dsp_kernels/include"]
# What runs around a user's function, which it lacks.
USER = "user"


class Image(NamedTuple):
    name: str
    sources: Tuple[Path, ...]

    def name_entry(self) -> str:
        return f"-DDELCORE_KERNEL_MAIN=delcore_{self.name}_main"


def read_list(path: Path) -> Tuple[Path, List[Image]]:
    """Returns layout.c and the images. Each "NAME:" line has its sources after it."""
    build = path.resolve().parents[2]
    layout, *lines = path.read_text(encoding="utf-8").splitlines()
    starts = [i for i, line in enumerate(lines) if line.endswith(":")]
    return build / layout, [
        Image(lines[start][:-1], tuple((build / line).resolve() for line in lines[start + 1 : end]))
        for start, end in zip(starts, starts[1:] + [len(lines)])
    ]


if __name__ == "__main__":
    print("\n".join(sys.argv[1:]))
