#!/usr/bin/env python3
"""delcore plan, against its bound on traffic and against what a pipeline moves."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import tap

BITS = {"GRAY8": 8, "NV12": 12, "I420": 12, "YUY2": 16, "BGRx": 32, "AYUV": 32}
MOST_TRAFFIC = 1.15

# The cases of the benchmark.
BOUNDED = [
    "convert NV12:1920x1080 BGRx:1920x1080",
    "convert I420:1920x1080 BGRx:1920x1080 chroma-resampler=nearest",
    "convert BGRx:1920x1080 NV12:1920x1080",
    "convert YUY2:1920x1080 NV12:1920x1080",
    "convert NV12:1920x1080 NV12:1280x720",
    "convert I420:1920x1080 I420:1080x1920 video-direction=90r",
    "convert NV12:1920x1080 BGRx:720x1280 video-direction=90r",
    "balance I420:1920x1080 I420:1920x1080 contrast=1.2 saturation=1.3 hue=0.1",
    "median I420:1920x1080 I420:1920x1080 filtersize=9",
    "blur AYUV:1920x1080 AYUV:1920x1080 sigma=1.2",
    "debayer GRAY8:1920x1080 BGRx:1920x1080",
]
OTHERS = [
    "convert NV12:1280x720 I420:400x300 left=30 bottom=11 method=lanczos video-direction=ur-ll gamma=2",
    "convert I420:640x480 YUY2:1000x700 method=catrom",
    "blur NV12:640x480 NV12:640x480 sigma=12",
    "median YUY2:640x480 YUY2:640x480 filtersize=25 lum-only=false",
    "debayer GRAY8:640x480 NV12:640x480 method=malvar auto-white-balance=true",
]


def plan(arguments, status=0):
    done = subprocess.run([os.environ["DELCORE_COMMAND"], "plan", *arguments.split()], capture_output=True, text=True)
    assert done.returncode == status, done
    return done.stdout + done.stderr


def bytes_of(picture):
    name, width, height = re.fullmatch(r"(\w+):(\d+)x(\d+)", picture).groups()
    return int(width) * int(height) * BITS[name] // 8


def caps_of(picture):
    return re.sub(r"(\w+):(\d+)x(\d+)", r"video/x-raw,format=\1,width=\2,height=\3", picture)


def run_one_frame(case):
    operation, source, target, *settings = case.split()
    caps = caps_of(source).replace("raw,format=GRAY8", "bayer,format=bggr" if operation == "debayer" else "raw,format=GRAY8")
    output = subprocess.check_output(
        ["gst-launch-1.0", "-v", "videotestsrc", "num-buffers=1", "pattern=black", "!", caps, "!", f"delcore{operation}",
         "timeout=60000000000", *settings, "!", caps_of(target), "!", "fakesink"], text=True, timeout=120).replace("\\", "")
    return {name: int(value) for name, value in re.findall(r"([\w-]+)=\(guint64\)(\d+)", output)}


def check(case):
    report = json.loads(plan(f"--format=json {case}"))
    least = sum(map(bytes_of, case.split()[1:3]))
    assert report["version"] == 1 and report["input"]["bytes"] + report["output"]["bytes"] == least
    assert report["dma_bytes"] == sum(p["dma_bytes"] for p in report["passes"]) == run_one_frame(case)["dma-bytes"], report
    assert abs(report["ratio"] - report["dma_bytes"] / least) < 1e-9
    for p in report["passes"]:
        slots = 2 * (p["input_slot_bytes"] + p["output_slot_bytes"])
        assert p["parameter_bytes"] + p["scratch_bytes"] + slots == p["xyram_bytes"] <= 31 * 4096
        assert p["descriptors"] >= 2 * p["tiles"] and p["tiles"] * slots >= 2 * p["dma_bytes"]
    print(f"# {report['ratio']:.3f} {case}")
    assert case not in BOUNDED or 1 <= report["ratio"] <= MOST_TRAFFIC, report["ratio"]


def test_text_and_short_forms():
    whole = plan("convert NV12:640x480 BGRx:470x640 video-direction=90r top=10")
    assert whole == plan("convert NV12:640x480 BGRx video-direction=90r top=10")
    assert plan("convert NV12:640x480 320x240") == plan("convert NV12:640x480 NV12:320x240")
    # Each byte of the picture goes in once and comes out once.
    assert "614400 bytes, 1.000 times" in plan("balance GRAY8:640x480 gamma=2")
    assert "Pass 2" in plan("blur GRAY8:640x480 sigma=12")
    assert "filtersize=5|9|25" in plan("--help")


def test_what_does_not_fit_runs_on_the_cpu():
    case = "convert GRAY8:2048x2048 GRAY8:4x4 method=lanczos"
    assert "Runs on the CPU" in plan(case)
    assert json.loads(plan(f"--format=json {case}"))["passes"] == [{"kernel": "convert", "fits": False}]
    assert run_one_frame(case)["fallbacks"] == 1


def test_the_manual_shows_what_is_printed():
    page = (Path(__file__).resolve().parents[2] / "docs/tracing.md").read_text()
    arguments, shown = re.search(r"^delcore plan (.*?)\n```\s+```text\n(.*?)```", page, re.M | re.S).groups()
    assert shown == plan(arguments), "docs/tracing.md should show:\n" + plan(arguments)


def test_bad_usage():
    for arguments, words in {
        "": "give an operation",
        "sharpen NV12:64x64": 'no operation "sharpen"',
        "convert NV12": "not a picture",
        "convert NV13:64x64": "not a picture",
        "convert NV12:64x0": "not a picture",
        "convert NV12:64x64 8193x1": "from 1 to 8192",
        "convert NV12:64x64 sigma=1": "no NAME=VALUE of convert",
        "convert NV12:64x64 BGRx left": "no NAME=VALUE of convert",
        "convert NV12:64x64 left=-1": "takes PIXELS",
        "convert NV12:64x64 left=64": "crop",
        "convert NV12:64x64 method=best": "|lanczos|",
        "blur NV12:64x64 sigma=nan": "takes NUMBER",
        "blur NV12:64x64 sigma=99": "sigma",
        "blur NV12:64x64 BGRx": "keeps the input's format",
        "debayer GRAY8:64x64 BGRx:32x32": "keeps the input's size",
        "debayer NV12:64x64": "as GRAY8",
        "--format=xml convert NV12:64x64": "text or json",
    }.items():
        assert words in plan(arguments, status=2), (arguments, plan(arguments, status=2))


tap.run([(case, functools.partial(check, case)) for case in BOUNDED + OTHERS] + tap.find_cases(globals()))
