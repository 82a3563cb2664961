#!/usr/bin/env python3
"""delcore kernel new, build and check."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import tap

DELCORE = os.environ["DELCORE_COMMAND"]
COPY = "for (int i = 0; i < tile->n_planes; i++) delcore_kernel_copy(&tile->planes[i]);"


def delcore(*arguments, status=0, says=()):
    done = subprocess.run([DELCORE, "kernel", *arguments], capture_output=True, text=True, errors="replace", timeout=60)
    assert done.returncode == status, done
    for words in [says] if isinstance(says, str) else says:
        assert words in done.stdout + done.stderr, (words, done)


def build(body="", before="", declaration="DELCORE_KERNEL();", copy=COPY, **expected):
    Path("k.c").write_text(f"""#include <delcore/kernel.h>
        {before}
        {declaration}
        void delcore_kernel_process(const DelcoreKernelTile *tile)
        {{ const DelcoreKernelPlane *p = tile->planes; (void)p; {copy} {body} }}""")
    delcore("build", "k.c", **expected)


def script(path, text):
    Path(path).write_text("#!/bin/sh\n" + text)
    Path(path).chmod(0o755)


def test_example_and_no_overwriting():
    delcore("new", "mine")
    example = Path("mine.c").read_bytes()
    delcore("new", "mine.c", status=1, says="File exists")
    delcore("build", "mine.c", "-o", "./mine.c", status=1, says="would overwrite")
    assert Path("mine.c").read_bytes() == example
    delcore("build", "mine.c", says="mine.dck")
    delcore("check", "mine.dck", "--params=<2.5>", says=["GRAY8 ok", "I420  ok", "RGB   ok"])
    delcore("check", "mine.dck", "--params=1,2", status=2, says="it takes 1, not 2")
    delcore("check", "mine.dck", "--params=one", status=2, says="takes numbers")
    delcore("check", "mine.dck", "--params=nan", status=2, says="finite")
    delcore("build", status=2, says="give one FILE.c")
    delcore("build", "absent.c", status=1, says="No such file")


def test_odd_files_and_paths():
    folder = Path("-it's a \"folder\": $(é) \\")
    folder.mkdir()
    Path(folder, "helper.h").write_bytes(b"static int deep(void)\r\n{ volatile char a[SIZE]; return a[0] = 0; }\r\n")
    for size, expected in ((8, {}), (3000, {"status": 1, "says": "`deep` takes"})):
        lines = [f"\ufeff#define SIZE \\\n{size}", '#include "helper.h"', "#include <delcore/kernel.h>"]
        lines += ["DELCORE_KERNEL();", "void delcore_kernel_process(const DelcoreKernelTile *tile)", f"{{ deep(); {COPY} }}"]
        Path(folder, "my 'kernel\".c").write_bytes("\n".join(lines).replace("\n", "\r\n").encode())
        delcore("build", "--", f"{folder}/my 'kernel\".c", **expected)
        # The build that fails leaves the earlier file alone.
        delcore("check", "--", f"{folder}/my 'kernel\".dck")


def test_refusals_name_the_symbol():
    build(
        "static int calls; calls += total + table[0]; puts(0); p->out[0] = sqrtf(calls) + fall(3) + grow(4) + hop(grow);",
        """#include <math.h>
        #include <stdio.h>
        int total = 1; static const int table[] = {1};
        static int fall(int n) { return n ? fall(n - 1) : 0; }
        static int grow(int n) { volatile char a[n]; return a[0] = 0; }
        static int hop(int (*to)(int)) { return to(1); }""",
        status=1,
        says=["`calls` is a global", "`total` is a global", "`puts` is not defined", "`sqrtf` is not defined"]
        + ["`fall` is recursive", "`grow` has an array of variable size", "`hop` calls through a pointer"],
    )
    helpers = """static int inner(void) { volatile char a[1100]; return a[0] = 0; }
                 static int outer(void) { volatile char a[1100]; return a[0] = %s; }"""
    build("outer();", helpers % "inner()", status=1, says=["2048 bytes of stack", "`outer` takes", "`inner` takes"])
    build("outer(); inner(); p->out[0] = *words[0];", helpers % "0" + 'static const char *const words[] = {"a"};')
    build(declaration="", status=1, says="no DELCORE_KERNEL")
    build(declaration="DELCORE_KERNEL(.halo = 33);", status=1, says="halo must be from 0 to 32")
    build(declaration="const DelcoreKernelInfo delcore_kernel_info = {2};", status=1, says="interface 2")
    build("oops", status=1, says="k.c:5")


def test_check_finds_faults():
    faults = [
        ("p->out[p->width] = 0;", "writes outside the tile: at 75,0 of plane 0"),
        ("p->out[-p->out_stride] = 0;", "writes outside the tile: at 0,-1"),
        ("*(uint8_t *)p->in = 0;", "writes to its input"),
        ("*(uint8_t *)tile->scratch = 0;", "outside its scratch"),
        ("p->out[0] = p->in[-1];", "beyond the halo"),
        ("p->out[0] = *(uint8_t *)tile->scratch;", "scratch or output not yet written"),
        ("p->out[0] = 0;", "depends on the tiling: tiles of 32x16"),
        ("for (;;) {}", "hangs"),
        # Only the emulator's tiles lie there.
        ("while (p->x == 24 && p->width == 24) {}", "hangs"),
        ("*(volatile int *)(intptr_t)p->width = 0;", "crashes"),
    ]
    cases = " ".join(f"case {number}: {body} break;" for number, (body, _) in enumerate(faults))
    declaration = "DELCORE_KERNEL(.n_params = 1);"
    # The command inherits this, and its watchdog must work all the same.
    signal.signal(signal.SIGVTALRM, signal.SIG_IGN)
    build(f"switch ((int)tile->params[0]) {{ {cases} }}", declaration=declaration)
    for number, (_, words) in enumerate(faults):
        timeout = ["--timeout=0.5"] if "hangs" in words else []
        delcore("check", "k.dck", f"--params={number}", *timeout, status=1, says=words)
    build(copy="delcore_kernel_copy(p);")
    delcore("check", "k.dck", status=1, says="on I420: it leaves 0,0 of plane 1")


def test_wrong_and_damaged_files():
    build()
    good = Path("k.dck").read_bytes()
    flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in (15, 16, 40, 81, 500, len(good) - 1)]
    cases = [(data, "damaged") for data in [good[:15], good[:50], good[:82], good[:-1], good + b"\n", *flipped]]
    cases += [(b"", "not a built kernel"), (Path("k.c").read_bytes(), "not a built kernel")]
    cases += [(good.replace(b"kernel 1", b"kernel 12", 1), "version 12")]
    for data, words in cases:
        Path("bad.dck").write_bytes(data)
        delcore("check", "bad.dck", status=1, says=["bad.dck", words])
    os.truncate("bad.dck", 1 << 30)
    os.mkfifo("pipe")
    for path in ("bad.dck", "pipe", "."):
        delcore("check", path, status=1, says="not a regular file of at most 16 MiB")


def make_toolchain(compiler):
    """The host's compiler stands in for the vendor's, which calls its linker by name."""
    Path("tool chain").mkdir(exist_ok=True)
    script(
        "tool chain/clang",
        f"""echo "$*" >>commands; elcore-ld || exit
        for word; do shift; case $word in -target|elcore|-mcpu=*|-Wa,*|*start.s) ;; *) set -- "$@" "$word";; esac; done
        exec {compiler} -w -r -nostdlib "$@" """,
    )
    script("tool chain/elcore-ld", "")
    script("tool chain/elcore-elvis-elf-objcopy", 'shift 4; nm -P "$1" >"$2"')


def get_last_command():
    return Path("commands").read_text().splitlines()[-1]


def test_dsp_image():
    make_toolchain("gcc -fno-stack-protector")
    build()
    delcore("build", "k.c", "--toolchain=tool chain", says=", the DSP")
    built = Path("k.dck").read_bytes()
    for symbol in (b"start T", b"delcore_user_main T", b"tile_runtime_run T", b"delcore_kernel_process T"):
        assert b"\n" + symbol in built, symbol
    assert set(re.findall(rb"\n([a-z]\w+) U ", built)) == {b"silicon_read", b"silicon_write"}
    assert " -Os " in get_last_command() and re.search(r"\w+\.[sc] ", get_last_command())[0] == "start.s "
    delcore("check", "k.dck")
    delcore("build", "k.c", "--toolchain=tool chain", "--dsp-level=2")
    assert " -O2 " in get_last_command()
    delcore("build", "k.c", "--dsp-level=fast", status=2, says="takes 0, 1, 2, 3 or s")
    delcore("build", "k.c", "--toolchain=absent", status=1, says="toolchain in absent failed")


def assert_no_dsp_code(*words):
    delcore("build", "k.c", "--toolchain=tool chain", says=["no code for the DSP", *words])
    assert b"tile_runtime_run" not in Path("k.dck").read_bytes()
    delcore("check", "k.dck", says=["no code for the DSP", "RGB   ok", *words])


LOOK_UP = "for (int y = 0; y < p->height; y++) for (int x = 0; x < p->width; x++) delcore_kernel_put(p, x, y, %s);"
INDEX = "[delcore_kernel_get(p, x, y) & 7]"


def test_constant_tables_get_no_dsp_code():
    make_toolchain("gcc")
    values = "[] = {3, 1, 4, 1, 5, 9, 2, 6};"
    build(LOOK_UP % f"curve{INDEX}", "static const uint8_t curve" + values, says="`curve` is constant data")
    assert_no_dsp_code("`curve`", "`table` property")
    build(f"static const int inner{values}" + LOOK_UP % f"inner{INDEX} + outer{INDEX}", "const short outer" + values)
    assert_no_dsp_code("`inner`", "`outer`")
    build(LOOK_UP % f'"31415926"{INDEX}')
    assert_no_dsp_code("a string")

    build(LOOK_UP % f"tile->table{INDEX} * gain * 0.7f + bias", "static const int gain = 3; const int bias = 2;")
    delcore("build", "k.c", "--toolchain=tool chain", says=", the DSP")
    delcore("check", "k.dck", "--table=<3,1,4>")
    delcore("check", "k.dck", "--table=256", status=2, says="from 0 to 255")
    delcore("check", "k.dck", "--table=" + "1," * 4096 + "1", status=2, says="the limit is 4096")


def test_initialisers_that_clang_keeps_as_data():
    if not shutil.which("clang"):
        raise tap.Skip("clang is not installed")
    make_toolchain(shutil.which("clang"))
    build("const int weights[] = {3, 1, 4, 1, 5, 9, 2, 6};" + LOOK_UP % f"weights{INDEX}")
    assert_no_dsp_code("`weights`")


def test_deep_calls_get_no_dsp_code():
    make_toolchain("gcc")
    chain = "static void f0(void) {}" + "".join(f"static void f{n + 1}(void) {{ f{n}(); }}" for n in range(7))
    build("f7();", chain)
    assert_no_dsp_code("calls go 9 deep")
    build("f6();", chain)
    delcore("build", "k.c", "--toolchain=tool chain", says=", the DSP")


def test_code_for_the_board():
    if not shutil.which("arm-linux-gnueabihf-gcc"):
        raise tap.Skip("arm-linux-gnueabihf-gcc is not installed")
    build()
    delcore("build", "k.c", "--cc=arm-linux-gnueabihf-gcc", says="arm-linux-gnueabihf")
    assert b"\x7fELF\x01\x01" in Path("k.dck").read_bytes()
    delcore("check", "k.dck")


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    tap.run(tap.find_cases(globals()))
