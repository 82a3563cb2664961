#!/usr/bin/env python3
"""firmware.py IMAGES.txt: what can be checked of firmware without the DSP's toolchain."""

import functools
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "dsp_kernels/silicon"))
import images  # noqa: E402
import limits  # noqa: E402

LIST = Path(sys.argv[1])
IMAGES = limits.read_images(LIST)
# The stack, less the job's arguments.
WHOLE_STACK = 4096 - 104

LINKS = ["*(volatile int *)4"] + [f"f{n}() + 1" for n in range(10)]
CHAIN = "".join(f"__attribute__((noinline)) int f{n}(void) {{ return {link}; }}" for n, link in enumerate(LINKS))
STORES = "for (;;) {" + "".join(f"*(volatile int *)args[{n % 7}] = {n * 7919};" for n in range(2600)) + "}"
# What comes before the entry, its body, and the fault.
BAD_EXAMPLES = {
    "sound": ("", "return 0;", None),
    "table": ("static const int table[] = {3, 1, 4, 1, 5};", "return table[thread];", "constant data in .rodata.table"),
    "initialiser": ("", "int a[] = {3, 1, 4, 1, 5, 9, 2, 6}; return a[thread];", "constant data"),
    "global": ("int count;", "return count++;", "writable data in .bss.count"),
    "atomic": ("", "return __atomic_load_n((int *)args[0], __ATOMIC_RELAXED);", "uses atomics"),
    "copy": ("struct B { int a[300]; };", "*(struct B *)args[0] = *(struct B *)args[1]; return 0;", "calls .*memcpy"),
    "wide": ('#include "wide.h"', "return 0;", "wide.h has a 64-bit member: int64_t step"),
    "large": ("", STORES, "the size is over 24576"),
    "twelve": (CHAIN, "return f9() + 1;", None),
    "thirteen": (CHAIN, "return f10() + 1;", "more than 12 deep"),
    "stack": (
        "static int row(char *p) { volatile char line[1600]; return line[*p & 1] = 1; }",
        "char tile[1600]; int (*volatile function)(char *) = row; return function(tile);",
        "the stack is not under 3072",
    ),
    "array": ("", "volatile char a[thread]; return a[0] = 1;", "no fixed size"),
    "recursion": ("int fall(int n) { return n < 2 ? n : fall(n - 1) ^ fall(n - 2) * 3; }", "return fall(thread);", "fall is recursive"),
}


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            raise tap.Skip(f"{program} is not installed")


def measure_all():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "wide.h").write_text("typedef struct { struct { int64_t step; } axis; } WideParams;")
        examples = []
        for name, (before, body, _) in BAD_EXAMPLES.items():
            source = Path(folder, f"{name}.c")
            source.write_text(f"""#include <delcore/kernel-env.h>
                {before}
                int32_t delcore_example_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)
                {{ (void)env; (void)thread; (void)args; {body} }}""")
            examples.append(Example(name, (source,)))
        return limits.measure(IMAGES + examples)


class Example(images.Image):
    def name_entry(self):
        return "-DDELCORE_KERNEL_MAIN=delcore_example_main"


def get_reports(name, level=None):
    need(*limits.TOOLS)
    return [report for key, report in REPORTS.items() if key[0] == name and level in (None, key[1])]


def check_image(name):
    shipped = get_reports(name, limits.SHIPPED_LEVEL)
    assert len(shipped) == 3 and len(get_reports(name)) == 6
    print(f"# {name}: {max(r.size for r in shipped)} bytes, {max(r.stack for r in shipped)} of stack")
    faults = sorted({fault for report in get_reports(name) for fault in report.faults})
    assert not faults, faults


def check_example(name):
    wanted = BAD_EXAMPLES[name][2]
    for report in get_reports(name, limits.SHIPPED_LEVEL) if wanted else get_reports(name):
        assert any(re.search(wanted, fault) for fault in report.faults) if wanted else not report.faults, report


def test_room_for_a_users_kernel():
    header = (ROOT / "dsp_kernels/include/delcore/kernel.h").read_text()
    stack, calls = (int(re.search(rf"DELCORE_KERNEL_MAX_{limit} (\d+)", header)[1]) for limit in ("STACK", "CALLS"))
    for report in get_reports(images.USER, limits.SHIPPED_LEVEL):
        assert report.stack + stack <= WHOLE_STACK, report
    # start, delcore_user_main, tile_runtime_run and user_process_tile come before the kernel.
    assert 4 + calls <= limits.MAX_DEPTH


def test_board_abi():
    need("arm-linux-gnueabihf-gcc")
    uapi, source = f"-I{ROOT}/libdelcore/uapi", ROOT / "tests/driver/board-abi.c"
    subprocess.check_call(["arm-linux-gnueabihf-gcc", "-fsyntax-only", uapi, source])


def test_layout_version_follows_the_parameters():
    layout, listed = images.read_list(LIST)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "dsp_kernels", Path(folder, "dsp_kernels"))
        sources = [Path(folder, source.relative_to(ROOT)) for image in listed for source in image.sources]

        def derive(header=None, old="", new=""):
            if header:
                header.write_text(header.read_text().replace(old, new, 1))
            output = Path(folder, "layout.c")
            subprocess.check_call([images.SILICON / "layout.py", folder, output, Path(folder, "layout.d"), *sources])
            return output.read_text()

        versions = [derive()]
        assert versions == [layout.read_text()]
        runtime = Path(folder, "dsp_kernels/runtime/runtime.h")
        assert derive(runtime, "} TileJob;", "/* a remark */\n\n }   TileJob;") == versions[0]
        versions.append(derive(runtime, "uint32_t n_tiles;", "uint16_t n_tiles;"))
        versions.append(derive(Path(folder, "dsp_kernels/include/delcore/tile.h"), "MAX_PLANES 3", "MAX_PLANES 4"))
        for header in sorted(Path(folder).glob("dsp_kernels/*/*.h")):
            for end in re.findall(r"^} \w+Params;", header.read_text(), re.M) if header.parent.name != "host" else []:
                versions.append(derive(header, end, "int32_t more; " + end))
    assert len(set(versions)) == len(versions) > len(listed), versions


REPORTS = measure_all() if all(map(shutil.which, limits.TOOLS)) else {}
tap.run(
    tap.find_cases(globals())
    + [(f"limits-of-{image.name}", functools.partial(check_image, image.name)) for image in IMAGES]
    + [(f"example-{name}", functools.partial(check_example, name)) for name in BAD_EXAMPLES]
)
