#!/usr/bin/env python3
"""Draws the table of docs/performance.md as docs/images/speed.svg."""

import math
import re
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).resolve().parents[2] / "docs"
LEFT, PER_DOUBLING, ROW = 300, 62, 34
COLOURS = {"cpu": "#1f6fb2", "emulator": "#f0a030"}


def x_of(ratio: float) -> float:
    return round(LEFT + PER_DOUBLING * (math.log2(ratio) + 1), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def main() -> None:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([^|]+) \|[^|]*\|[^|]*\| \**([\d.]+)x[^|]*\| ([\d.]+)x", page, re.MULTILINE)
    bottom = 30 + ROW * len(rows)
    shapes = ['<rect width="100%" height="100%" fill="white"/>']
    for ratio in (2**power for power in range(7)):
        shade = "#444" if ratio == 1 else "#ddd"
        shapes.append(f'<path d="M{x_of(ratio)} 26V{bottom}" stroke="{shade}"/>')
        shapes.append(text(x_of(ratio), bottom + 16, "stock" if ratio == 1 else f"{ratio}x", "middle"))
    for bar, (backend, colour) in enumerate(COLOURS.items()):
        shapes.append(f'<rect x="{LEFT + 70 * bar}" y="6" width="12" height="12" fill="{colour}"/>')
        shapes.append(text(LEFT + 70 * bar + 16, 17, backend))
        for index, row in enumerate(rows):
            width = round(x_of(float(row[1 + bar])) - LEFT, 1)
            y = 32 + ROW * index + 13 * bar
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="12" fill="{colour}"/>')
    shapes += [text(LEFT - 8, 49 + ROW * index, row[0], "end") for index, row in enumerate(rows)]
    (DOCS / "images" / "speed.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{bottom + 24}" '
        'font-family="sans-serif" font-size="13">\n' + "\n".join(shapes) + "\n</svg>\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
