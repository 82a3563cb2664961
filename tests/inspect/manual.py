#!/usr/bin/env python3
"""Runs the sh blocks of README.md and docs/, but for those under <!-- not run: REASON -->."""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(\w*)\n((?:.*\n)*?)```$", re.M)
COMMAND = re.compile(r"^(\$ )?(sudo )?(\w+=\S+ )*(gst-\w+-1\.0|delcore|\./run|meson) ", re.M)
# A block whose excuse was forgotten must not change the machine.
INTRUSIVE = re.compile(r"\b(sudo|modprobe|apt|apt-get|meson)\b|(> *|location=|output=)/(?!dev/null)")
SECONDS = 60


def run_block(text, folder):
    assert not INTRUSIVE.search(text), f"put <!-- not run: REASON --> above:\n{text}"
    environment = {
        **os.environ,
        "G_DEBUG": "fatal-warnings",
        "GST_REGISTRY": f"{folder}/registry.bin",
        "LC_ALL": "C.UTF-8",
        "PATH": f"{Path(os.environ['DELCORE_COMMAND']).parent}:{os.environ['PATH']}",
    }
    # timeout ends the whole group of processes.
    done = subprocess.run(["timeout", "-k1", str(SECONDS), "bash", "-euo", "pipefail", "-c", text], cwd=folder, env=environment,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    assert done.returncode == 0 and not re.search("^(WARNING|ERROR)", done.stdout, re.M), f"{text}\n{done.stdout[-3000:]}"


def run_page(page):
    """Its blocks share a folder, so that one may use the files of another."""
    with tempfile.TemporaryDirectory() as folder:
        # GST_TRACERS changes the registry, which other tests are using.
        shutil.copy(os.environ["GST_REGISTRY"], f"{folder}/registry.bin")
        Path(folder, "run").symlink_to(shutil.which("env"))
        for excuse, language, text in BLOCK.findall(page.read_text()):
            if excuse:
                print(f"# {page.name}: {excuse[5:-5]}")
            elif language == "sh":
                run_block(text, folder)
            else:
                assert language or not COMMAND.search(text), f"label this block sh or text:\n{text}"


def test_a_failing_command_is_noticed():
    for block in "```sh\nfalse\ntrue\n```", "```sh\necho WARNING\n```", "```\ndelcore info\n```", "```sh\necho sudo\n```":
        with tempfile.NamedTemporaryFile("w") as page:
            print(block, file=page, flush=True)
            try:
                run_page(Path(page.name))
            except AssertionError:
                continue
            raise AssertionError(block)


subprocess.check_output(["gst-inspect-1.0", "delcore"])
tap.run([(page.name, functools.partial(run_page, page)) for page in PAGES if BLOCK.search(page.read_text())] + tap.find_cases(globals()))
