"""Runs functions as TAP cases."""

import os
import sys
import traceback


class Skip(Exception):
    pass


UNDER_TSAN = "libtsan" in os.environ.get("DELCORE_SANITIZER_LIBRARY", "")


def run(cases):
    """Takes (name, function) pairs."""
    print(f"1..{len(cases)}")
    status = 0
    for number, (name, function) in enumerate(cases, 1):
        try:
            function()
            print(f"ok {number} {name}")
        except Skip as reason:
            print(f"ok {number} {name} # SKIP {reason}")
        except Exception:
            traceback.print_exc()
            print(f"not ok {number} {name}")
            status = 1
    sys.exit(status)


def find_cases(scope):
    return [(name[5:].replace("_", "-"), case) for name, case in scope.items() if name.startswith("test_")]
