#!/usr/bin/env python3
"""Prints the totals of the test cases in Meson's builds and in the rigs' result folders."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def count_program(result: str, tap: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in tap.splitlines():
        if re.match(r"not ok\b", line):
            counts["failed"] += 1
        elif re.match(r"(ok\b.*|1\.\.0\s*)# SKIP", line, re.IGNORECASE):
            counts["skipped"] += 1
            print(f"skipped: {line}")
        elif line.startswith("# SKIP"):
            # Check has no way to skip, and will call this case passed.
            counts.update(skipped=1, passed=-1)
            print(f"skipped: {line}")
        elif re.match(r"ok\b", line):
            counts["passed"] += 1
    # A crash or a time-out leaves no "not ok" line.
    if result not in ("OK", "SKIP") and not counts["failed"]:
        counts["failed"] = 1
    return counts


def count_log(log: Path) -> Counter[str]:
    text = log.read_text(encoding="utf-8", errors="replace")
    if log.suffix == ".tap":
        return count_program("OK", text)
    programs = map(json.loads, text.splitlines())
    return sum((count_program(each["result"], each["stdout"]) for each in programs), Counter())


def main(folders: list[str]) -> int:
    totals: Counter[str] = Counter()
    for folder in map(Path, folders):
        is_build = (folder / "meson-logs").exists()
        logs = sorted(folder.glob("meson-logs/testlog.json" if is_build else "*"))
        if not logs:
            print(f"{folder}: the tests did not run")
            totals["failed"] += 1
        for log in logs:
            totals += count_log(log)
    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
