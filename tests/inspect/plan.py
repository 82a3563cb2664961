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
    "edge NV12:640x480 NV12:640x480 threshold=30",
    "convolve YUY2:640x480 YUY2:640x480 kernel=<1,2,3,4,5,1,2,3,4,5,1,2,3,4,5> kernel-width=3",
    "denoise NV12:640x480 NV12:640x480 noise=4",
    "motion NV12:640x480 NV12:640x480 draw-boxes=true",
    "warp NV12:640x480 NV12:640x480 camera=<500,500,320,240> distortion=<-0.3,0.1,0,0> zoom=0.9",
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


def source(picture):
    return f"videotestsrc num-buffers=1 pattern=black ! {caps_of(picture)}"


def list_pipelines():
    """For operations that are not from one picture to one: the plan, and a pipeline for one frame of it."""
    audio = "audiotestsrc num-buffers=1 samplesperbuffer=960 ! audio/x-raw,format=F32LE,channels=2,rate=48000"
    masks = "masks=<<10,20,100,50>,<300,200,64,64>> polygons=<<0.1,0.5,0.6,0.6,0.2,0.9>> mask-mode=pixelate"
    layer = "sink_1::xpos=101 sink_1::ypos=50 sink_1::width=200 sink_1::height=150 sink_1::alpha=0.5"
    outputs = ["NV12:320x240", "RGB:160x120", "I420:240x320", "GRAY8:64x48"]
    pads = "src_1::method=lanczos src_2::video-direction=90r"
    branches = " ".join(f"e.src_{i} ! {caps_of(output)} ! fakesink async=false" for i, output in enumerate(outputs))
    pipelines = {
        "motion NV12:640x480": f"{source('NV12:640x480')} ! ELEMENT ! fakesink",
        f"overlay NV12:640x480 {masks}": f"{source('NV12:640x480')} ! ELEMENT ! fakesink",
        f"multiscale NV12:640x480 {' '.join(outputs)} {pads}": f"{source('NV12:640x480')} ! ELEMENT {branches}",
        "tensor NV12:640x480 width=320 height=320 type=float16": f"{source('NV12:640x480')} ! ELEMENT ! fakesink",
        "biquad F32:2x960 type=low-pass sections=3": f"{audio} ! ELEMENT ! fakesink",
    }
    if subprocess.call(["gst-inspect-1.0", "--exists", "--atleast-version=0.1", "delcorecompositor"]) == 0:
        pipelines[f"compositor NV12:640x480 I420:320x240 NV12:800x500 {layer}"] = (
            f"{source('NV12:640x480')} ! ELEMENT ! {caps_of('NV12:800x500')} ! fakesink {source('I420:320x240')} ! e.")
    else:
        print("# SKIP this GStreamer has no delcorecompositor")
    return pipelines


def launch(pipeline, case):
    operation, *words = case.split()
    element = " ".join([f"delcore{operation} name=e timeout=60000000000", *(word for word in words if "=" in word)])
    output = subprocess.check_output(
        ["gst-launch-1.0", "-v", *pipeline.replace("ELEMENT", element).split()], text=True, timeout=120).replace("\\", "")
    return {name: int(value) for name, value in re.findall(r"([\w-]+)=\(guint64\)(\d+)", output)}


def run_one_frame(case):
    operation, picture, target, *_ = case.split()
    start = source(picture).replace("raw,format=GRAY8", "bayer,format=bggr" if operation == "debayer" else "raw,format=GRAY8")
    return launch(f"{start} ! ELEMENT ! {caps_of(target)} ! fakesink", case)


def check_pipeline(case, pipeline):
    planned, moved = json.loads(plan(f"--format=json {case}"))["dma_bytes"], launch(pipeline, case)["dma-bytes"]
    assert planned == moved > 0, (planned, moved)


def list_surfaces(case):
    return [(p["reads"], p["writes"]) for p in json.loads(plan(f"--format=json {case}"))["passes"]]


def test_surfaces():
    assert list_surfaces("blur GRAY8:640x480 sigma=12") == [(["input"], ["store 0"]), (["store 0"], ["output"])]
    assert list_surfaces("denoise GRAY8:64x64") == [(["input", "store 0"], ["output", "store 1"])]
    assert list_surfaces("fir S16:1x480 kernel=<0.5,0.5>") == [(["input", "store 0"], ["output", "store 1"])]
    assert list_surfaces("deinterlace I420:720x576") == [(["input 0", "input 1", "input 2"], ["output"])]
    assert list_surfaces("multiscale NV12:640x480 320x240 320x240 160x120 RGB") == [
        (["input"], ["output 0", "output 1", "output 2"]), (["input"], ["output 3"])]
    assert list_surfaces("overlay NV12:640x480 BGRA:64x64 input_1::xpos=8")[0] == (["input 1"], ["store 0"])


def test_three_outputs_share_one_read():
    assert "1.000 times" in plan("multiscale NV12:1920x1080 1280x720 640x360 RGB:480x270")


def test_every_element_has_a_plan():
    listing = subprocess.check_output(["gst-inspect-1.0", "delcore"], text=True)
    elements = set(re.findall(r"^  delcore(\w+): ", listing, re.M)) - {"linkmon"}
    missing = elements - set(re.findall(r"^  (\w+) [A-Z]", plan("--help"), re.M))
    assert len(elements) > 10 and not missing, missing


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
    assert json.loads(plan(f"--format=json {case}"))["passes"] == [
        {"kernel": "convert", "reads": ["input"], "writes": ["output"], "fits": False}]
    assert run_one_frame(case)["fallbacks"] == 1


def test_the_manual_shows_what_is_printed():
    for name in "docs/architecture.md", "docs/tracing.md":
        page = (Path(__file__).resolve().parents[2] / name).read_text()
        arguments, shown = re.search(r"^delcore plan (.*?)\n```\s+```text\n(.*?)```", page, re.M | re.S).groups()
        assert shown == plan(arguments), f"{name} should show:\n" + plan(arguments)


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
        "multiscale NV12:64x64": "takes INPUT OUTPUT...",
        "multiscale NV12:64x64 32x32 src_1::left=2": "no picture has been given for src_1",
        "multiscale NV12:64x64 32x32 16x16 src_1::left=64": "src_1: the crop",
        "compositor NV12:64x64 32x32": "not a picture",
        "overlay NV12:64x64 masks=<<1,2,3>>": "<x,y,width,height>",
        "overlay NV12:64x64 masks=<<1,2,3,4>": "masks takes <<NUMBER",
        "warp NV12:64x64 camera=<1,2>": "<fx,fy,cx,cy>",
        "convolve NV12:64x64 kernel=<1,2>": "must be a square",
        "kernel NV12:64x64": "location=FILE",
        "kernel NV12:64x64 location=absent.dck": "absent.dck",
        "fir NV12:64x64": "not audio",
        "fir F32:99x64": "channels",
        "--format=xml convert NV12:64x64": "text or json",
    }.items():
        assert words in plan(arguments, status=2), (arguments, plan(arguments, status=2))


tap.run([(case, functools.partial(check, case)) for case in BOUNDED + OTHERS]
        + [(case.split()[0] + "-pipeline", functools.partial(check_pipeline, case, line)) for case, line in list_pipelines().items()]
        + tap.find_cases(globals()))
