#!/usr/bin/env python3
"""layout.py ROOT OUTPUT.c DEPFILE SOURCE...: derives the version of what the host and firmware share.

It is a digest of every type and constant in the sources' headers, without comments and spacing.
"""

import hashlib
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import headers  # noqa: E402


def escape(path: object) -> str:
    return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")


def main(root: str, output: str, depfile: str, *sources: str) -> None:
    found = headers.find_headers(Path(root).resolve(), [Path(source).resolve() for source in sources])
    definitions = " ".join(definition for header in found for definition in headers.find_definitions(header))
    digest = hashlib.sha256(" ".join(re.findall(r"\w+|\S", definitions)).encode()).hexdigest()
    code = (
        "#include <stdint.h>\n\nuint32_t tile_job_version(void);\n\n"
        f"uint32_t tile_job_version(void)\n{{\n    return 0x{digest[:8]}u;\n}}\n"
    )

    # An untouched file spares the build from linking everything again.
    if not Path(output).exists() or Path(output).read_text() != code:
        Path(output).write_text(code)
    Path(depfile).write_text(f"{escape(output)}: {' '.join(map(escape, found))}\n", encoding="utf-8")


main(*sys.argv[1:])
