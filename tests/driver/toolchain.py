#!/usr/bin/env python3
"""toolchain.py IMAGES.txt: the firmware build, with scripts in place of the vendor's toolchain."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]
LIST = Path(sys.argv[1]).resolve()
NAMES = [name for name in re.findall(r"^(\w+):$", LIST.read_text(), re.M) if name != "user"]
STAMP_SIZE = 27
# As the vendor's does, it calls its linker by name. Its "program" is its arguments.
CLANG = """
[ "$(elcore-ld)" = "the toolchain's" ] || { echo "the wrong linker" >&2; exit 1; }
case "$*" in *"$REFUSED"*) echo "error: no $REFUSED" >&2; exit 1;; esac
for word; do [ "$last" = -o ] && output=$word; last=$word; done
echo "$*" >"$output"
"""
OBJCOPY = """
shift 4
case $1 in *convert*) [ -z "$CONVERT_SIZE" ] || exec head -c "$CONVERT_SIZE" /dev/zero >"$2";; esac
cp "$1" "$2"
"""


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n" + text)
    path.chmod(0o755)


def run(*command, status=0, **variables):
    variables = {"REFUSED": "nothing at all", "PATH": f"{Path('other').resolve()}:{os.environ['PATH']}", **variables}
    done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)
    assert done.returncode == status, done
    return done.stdout + done.stderr


def build(*arguments, toolchain="el tools", **settings):
    return run(ROOT / "dsp_kernels/silicon/build-images.py", LIST, "out", toolchain, *arguments, **settings)


def list_built(folder="out"):
    return sorted(path.name.split(".")[0] for path in Path(folder).iterdir())


def test_every_image_and_its_size():
    output = build()
    version = re.search(r"0x(\w{8})u", (LIST.parent.parent / "layout.c").read_text())[1]
    assert list_built() == sorted(NAMES) and len(NAMES) >= 8
    for name in NAMES:
        image = Path(f"out/{name}.fw.bin").read_text()
        assert re.search(rf"^{name}.fw.bin +{len(image.encode())} bytes$", output, re.M), output
        assert " -Os " in image and "-fno-jump-tables" in image and f"=delcore_{name}_main" in image
        assert re.findall(r"\w+\.[sc]\b", image)[0] == "start.s" and image.endswith(f"\ndelcore-layout 1 {version}\n")


def test_another_level_and_an_older_clang():
    build("-O2", toolchain="el tools/bin", REFUSED="-fno-jump-tables")
    assert " -O2 " in Path("out/warp.fw.bin").read_text()
    assert "invalid choice" in build("-O9", status=2)
    assert "not the vendor's toolchain" in build(toolchain="other", status=1)


def test_a_failure_costs_only_its_image():
    build(CONVERT_SIZE=str(32768 - STAMP_SIZE))
    output = build(status=1, CONVERT_SIZE=str(32769 - STAMP_SIZE), REFUSED="delcore_warp_main")
    assert re.search(r"^convert.fw.bin +failed\n +it would have 32769 bytes", output, re.M), output
    assert re.search(r"^warp.fw.bin +failed\n +error: no delcore_warp_main", output, re.M), output
    assert list_built() == sorted(name for name in NAMES if name != "warp" and "convert" not in name)


def test_meson_installs_what_was_built():
    options = ["-Dfirmware=enabled", f"-Dfirmware_toolchain={Path('el tools').resolve()}", "-Dfirmware_optimization=1"]
    run("meson", "setup", "build", ROOT, "-Dtests=disabled", "-Dtools=disabled", "-Dorc=disabled", "--prefix=/p", *options)
    run("ninja", "-C", "build", "dsp_kernels/silicon/firmware", REFUSED="delcore_warp_main")
    folder = Path("build/dsp_kernels/silicon/firmware").resolve()
    assert list_built(folder) == sorted(set(NAMES) - {"warp"})
    assert " -O1 " in (folder / "filter.fw.bin").read_text()
    assert f'"{folder}": "/p/share/delcore/firmware"' in run("meson", "introspect", "--installed", "build")
    assert "warp.fw.bin" in run(ROOT / "run", "firmware", "el tools", DELCORE_BUILD_DIR="build")
    assert list_built("build/firmware") == sorted(NAMES)


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    script(Path("el tools/bin/clang"), CLANG)
    script(Path("el tools/bin/elcore-elvis-elf-objcopy"), OBJCOPY)
    script(Path("el tools/bin/elcore-ld"), "echo \"the toolchain's\"")
    script(Path("other/elcore-ld"), "echo another")
    tap.run(tap.find_cases(globals()))
