#!/usr/bin/env python3
"""commands.py LIBRARY PRELOAD AUTO_BACKEND BOARD_PROGRAM...: delcore emulate, info and selftest."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

DELCORE = os.environ["DELCORE_COMMAND"]
LIBRARY, PRELOAD, AUTO_BACKEND, *BOARD_PROGRAMS = sys.argv[1:]
DRIVER_CHECKS = ["open", "sum-1-core", "sum-2-cores", "cancel", "inversion-1-core", "inversion-2-cores"]
UNDER_EMULATE = ["emulate", "--", DELCORE]
# The preload library comes before the sanitizer's own.
os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"


def delcore(*arguments, status=0, **variables):
    if tap.UNDER_TSAN and arguments[:1] == ("emulate",) and "--help" not in arguments[:2]:
        raise tap.Skip("ThreadSanitizer cannot start behind the preload library")
    done = subprocess.run(
        [DELCORE, *arguments], env={**os.environ, **variables}, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == status, done
    return done


def report(*arguments, **settings):
    return json.loads(delcore(*arguments, "--format=json", **settings).stdout)


def symbols(path, which):
    listing = subprocess.check_output(["nm", "-D", f"--{which}-only", path], text=True)
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def make_root(folder, compatible=b"elvees,salute-el24d1\0elvees,mcom02\0", files=()):
    for name in ["proc/device-tree/compatible", *files]:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(compatible)
    return folder


def test_board_programs():
    for program in BOARD_PROGRAMS:
        for options in ("", "strict"):
            done = delcore("emulate", "--", program, DELCORE_EMULATOR=options)
            assert done.stdout == "all correct\n"
            assert "Tag abab: calls = 4," in done.stderr and "Tag 1: calls = 8," in done.stderr
            assert "strict:" not in done.stderr
    used = set().union(*(symbols(program, "undefined") for program in BOARD_PROGRAMS))
    wanted = {"open", "open64", "openat", "openat64", "mmap", "mmap64", "poll", "ppoll"}
    wanted |= {"__open64_2", "__openat64_2", "__poll_chk", "__ppoll_chk"}
    assert wanted <= used, wanted - used


def test_emulate_explains_failures():
    done = delcore("emulate", BOARD_PROGRAMS[0], status=1, DELCORE_EMULATOR="sloppy")
    assert 'no option "sloppy"' in done.stderr
    assert "name a program" in delcore("emulate", "--", status=125).stderr
    assert "no-such-program" in delcore("emulate", "no-such-program", status=127).stderr


def test_emulate_passes_arguments_on():
    assert "--backend" in delcore(*UNDER_EMULATE, "info", "--help").stdout
    assert "a b" in delcore("emulate", DELCORE, "info", "a b", status=2).stderr


def test_preload_hides_its_own_library():
    def own(path):
        return {name for name in symbols(path, "defined") if not name.startswith("__odr_asan")}

    assert "delcore_job_new" in own(LIBRARY)
    assert "ioctl" in own(PRELOAD) and not own(PRELOAD) & own(LIBRARY)


def test_usage():
    for command in ("info", "selftest"):
        assert "--format" in delcore(command, "--help").stdout
        assert '"xml"' in delcore(command, "--format=xml", status=2).stderr
        assert '"gpu"' in delcore(command, "--backend=gpu", status=2).stderr
    assert "PROGRAM" in delcore("emulate", "--help").stdout


def test_info_on_a_desk():
    info = report("info")
    wanted = {"backend": "emulator", "board": False, "cores": 2, "xyram_bytes": 262144, "problems": []}
    assert wanted.items() <= info.items(), info
    assert "32 KiB a core" in delcore("info").stdout
    assert report("info", DELCORE_BACKEND="cpu")["backend"] == "cpu"
    path = b'/no/"\xff\n'
    assert '/no/"' in report("info", "--backend=dsp", b"--device=" + path, status=1)["problems"][0]


def test_info_on_a_board():
    with tempfile.TemporaryDirectory() as folder:
        make_root(folder, b"elvees,mcom020\0")
        assert not report("info", DELCORE_ROOT=folder)["board"]
        make_root(folder, files=["sys/module/avico/refcnt", "sys/bus/amba/drivers/dma-pl330/37220000.dma"])
        info = report("info", f"--device={folder}/dev/elcore0", status=1, DELCORE_ROOT=folder)
    assert info["board"] and info["backend"] == "dsp"
    assert [problem.split("As root: ")[1] for problem in info["problems"]] == [
        "modprobe -r avico",
        "echo 37220000.dma > /sys/bus/amba/drivers/dma-pl330/unbind",
        "modprobe -r delcore30m; modprobe delcore30m",
    ]
    with tempfile.TemporaryDirectory() as folder:
        info = report(*UNDER_EMULATE, "info", DELCORE_ROOT=make_root(folder, files=["dev/elcore0"]))
    assert info["backend"] == "dsp" and info["problems"] == []


def assert_all_passed(result, backend):
    assert result["backend"] == backend and result["passed"] == len(result["checks"]), result
    assert [check["name"] for check in result["checks"]][: len(DRIVER_CHECKS)] == DRIVER_CHECKS
    assert result["checks"][5]["megabytes_per_second"] > 0
    kernels = result["checks"][len(DRIVER_CHECKS) :]
    assert kernels and all(check["frames_per_second"] > 0 for check in kernels)


def test_selftest():
    assert_all_passed(report("selftest"), "emulator")


def test_selftest_through_the_system_calls():
    done = delcore(*UNDER_EMULATE, "selftest", "--backend=dsp", "--format=json", DELCORE_EMULATOR="strict")
    assert_all_passed(json.loads(done.stdout), "dsp")
    assert "strict:" not in done.stderr and done.stderr.count("just ending") == 1


def test_selftest_finds_faults():
    result = report("selftest", status=1, DELCORE_EMULATOR="fault=error@2,fault=dma@1+")
    assert [check["name"] for check in result["checks"] if check["result"] == "passed"] == [
        "open",
        "sum-1-core",
        "cancel",
    ]
    assert "failed: cannot open" in delcore("selftest", status=1, DELCORE_EMULATOR="pl330").stdout


def test_selftest_finds_wrong_results():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fibonacci.fw.bin").write_text("delcore-emulator-image 1\nkernel sum\nend\n")
        checks = report("selftest", f"--test-firmware={folder}", status=1, DELCORE_EMULATOR="fault=dma@1+")["checks"]
    assert "sum.fw.bin" in checks[1]["message"] and "ended by itself" in checks[3]["message"]


def test_selftest_foretells_auto():
    def get_operations(options, status=0):
        checks = report("selftest", status=status, DELCORE_EMULATOR=options)["checks"]
        return {check["name"]: check for check in checks[len(DRIVER_CHECKS) :]}

    for check in get_operations("fault=wrong@1+", status=1).values():
        assert (check["result"], check["bytes_agree"], check["auto"]) == ("failed", False, "cpu"), check
        assert check["frames_per_second"] > 0 and check["cpu_frames_per_second"] > 0
    for check in get_operations("slow=40").values():
        holds = check["frames_per_second"] >= min(30, check["cpu_frames_per_second"])
        assert check["bytes_agree"] and check["auto"] == ("dsp" if holds else "cpu"), check
    line = r"^convert +passed  bytes agree  [0-9.]+ frames/s \(cpu: [0-9.]+\)  auto: (dsp|cpu)$"
    assert re.search(line, delcore("selftest").stdout, re.M)


def test_auto_on_a_board():
    with tempfile.TemporaryDirectory() as folder:
        board = {"DELCORE_ROOT": make_root(folder, files=["dev/elcore0"])}
        assert delcore("emulate", AUTO_BACKEND, **board).stdout == "backend: dsp\n"

        board |= {"LD_PRELOAD": os.path.abspath(PRELOAD), "DELCORE_FIRMWARE_DIR": f"{folder}/absent"}
        lines = subprocess.check_output([AUTO_BACKEND], env=os.environ | board, text=True).splitlines()
        assert len(lines) == 2 and "no DSP firmware is installed" in lines[0] and lines[1] == "backend: cpu", lines
        assert "no DSP firmware" in report("info", status=1, **board)["problems"][0]
        result = report("selftest", f"--test-firmware={os.path.dirname(PRELOAD)}", **board)
        assert result["passed"] == len(DRIVER_CHECKS) and result["skipped"] > 0, result


def test_images_of_every_kernel():
    assert report(*UNDER_EMULATE, "info", "--backend=dsp")["firmware"] == report("info")["firmware"] != []


tap.run(tap.find_cases(globals()))
