"""The type definitions and constants in the headers that firmware is built from."""

import re
from pathlib import Path
from typing import Iterable, List, Set

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.S)
INCLUDE = re.compile(r'^\s*#\s*include\s+(?:"([^"]+)"|<(delcore/[^>]+)>)', re.M)
CONSTANT = re.compile(r"^\s*#\s*define\s+\w+[ \t]+\S.*", re.M)
TYPE_START = re.compile(r"\b(?:struct|union|enum)\b[\w\s]*\{|\btypedef\b[\w\s\[\]]*;")


def read_code(path: Path) -> str:
    return COMMENT.sub(" ", path.read_text(encoding="utf-8").replace("\\\n", " "))


def find_headers(root: Path, sources: Iterable[Path]) -> List[Path]:
    """The project's headers that @sources include, directly or not."""
    found: Set[Path] = set()
    waiting = list(sources)
    while waiting:
        source = waiting.pop()
        for private, public in INCLUDE.findall(read_code(source)):
            places = [root / private, source.parent / private] if private else [root / "dsp_kernels/include" / public]
            for header in places:
                if header.is_file() and header not in found:
                    found.add(header)
                    waiting.append(header)
    return sorted(found)


def find_types(code: str) -> List[str]:
    """Each outermost structure, union, enumeration or plain typedef, up to its semicolon."""
    types = []
    start = TYPE_START.search(code)
    while start:
        end, depth = start.start(), 0
        while depth > 0 or code[end] != ";":
            depth += {"{": 1, "}": -1}.get(code[end], 0)
            end += 1
        types.append(code[start.start() : end])
        start = TYPE_START.search(code, end)
    return types


def find_definitions(header: Path) -> List[str]:
    code = read_code(header)
    return find_types(code) + CONSTANT.findall(code)
