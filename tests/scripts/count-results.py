#!/usr/bin/env python3
"""Prints the totals of the test cases in Meson's logs of one or more builds."""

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
        elif re.match(r"ok\b", line):
            counts["passed"] += 1
    # A crash or a time-out leaves no "not ok" line.
    if result not in ("OK", "SKIP") and not counts["failed"]:
        counts["failed"] = 1
    return counts


def main(builds: list[str]) -> int:
    totals: Counter[str] = Counter()
    for build in builds:
        log = Path(build, "meson-logs", "testlog.json")
        if not log.exists():
            print(f"{build}: the tests did not run")
            totals["failed"] += 1
            continue
        for line in log.read_text(encoding="utf-8").splitlines():
            program = json.loads(line)
            totals += count_program(program["result"], program["stdout"])
    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
