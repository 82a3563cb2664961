#!/usr/bin/env python3
"""GST_TRACERS=delcore: the summary and the trace file."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

FEED = os.path.abspath(sys.argv[1])
SOURCE = "videotestsrc num-buffers=5 ! video/x-raw,format=NV12,width=640,height=480"
FRAME_BYTES = 640 * 480 * 3 // 2
# On a loaded machine a job must not time out, and so go missing.
INVERT = "delcorebalance invert=true timeout=60000000000"


def trace(command, params="file=trace.json", **variables):
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "GST_TRACERS": f"delcore({params})", **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done
    return done


def launch(pipeline, **options):
    return trace(["gst-launch-1.0", "-v", *pipeline.split()], **options)


def read_lanes():
    """The slices of each lane, by its name. They keep to Perfetto's rules: it drops one that overlaps another."""
    events = json.loads(Path("trace.json").read_text(encoding="utf-8"))
    assert events[0]["args"] == {"version": 1}
    names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
    groups = {e["pid"] for e in events if e["name"] == "process_name"}
    assert {pid for pid, _ in names} <= groups and len(groups | {tid for _, tid in names}) == len(groups) + len(names)
    lanes = {}
    for event in events:
        if event["ph"] == "X":
            assert all(isinstance(event[key], int) and event[key] >= 0 for key in ("ts", "dur")), event
            lanes.setdefault(names[event["pid"], event["tid"]], []).append(event)
    for name, lane in lanes.items():
        assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in zip(lane, lane[1:])), name
    return lanes


def slices_of(lanes, kind):
    return [event for name, lane in lanes.items() if name.startswith(kind) for event in lane]


def summary_row(done, element):
    return [float(n) for n in re.search(rf"^([\d. ]+)  {element}$", done.stderr, re.M)[1].split()]


def assert_copies(done, **expected):
    """Takes, for each element that copies, how often and some words of the reason."""
    found = re.findall(r"^(\w+) made (\d+) cop(?:y|ies): (.*)", done.stderr, re.M)
    assert [name for name, _, _ in found] == list(expected), done.stderr
    for name, count, reason in found:
        assert int(count) == expected[name][0] and expected[name][1] in reason, done.stderr
        assert [e["args"]["reason"] for e in read_lanes()[name] if e["name"] == "copy"] == [reason] * int(count)


def test_jobs_agree_with_stats():
    done = launch(f"{SOURCE} ! {INVERT} name=a ! queue ! {INVERT} name=b ! fakesink")
    lanes = read_lanes()
    assert_copies(done)
    assert {"core 0", "core 1", "channel 0", "channel 1", "a", "b"} <= set(lanes)
    for element in "ab":
        stats = re.search(rf":{element}: stats = (.*)", done.stdout)[1].replace("\\", "")
        count = {name: int(value) for name, value in re.findall(r"([\w-]+)=\(guint64\)(\d+)", stats)}
        jobs = [e for e in slices_of(lanes, "core") if e["name"] == element]
        transfers = [e for e in slices_of(lanes, "channel") if e["name"] == element]
        n_jobs, wait_ms, run_ms, megabytes = summary_row(done, element)[:4]
        assert len(jobs) == n_jobs == count["jobs"]
        assert sum(e["args"]["bytes"] for e in jobs) == count["dma-bytes"] == 5 * 2 * FRAME_BYTES
        assert sum(e["args"]["bytes"] for e in transfers) == count["dma-bytes"]
        assert sum(e["dur"] for e in jobs) * 1000 == count["job-time-ns"]
        assert len(lanes[element]) >= 5 and {e["ts"] + e["dur"] for e in lanes[element]} <= {e["ts"] for e in jobs}
        assert abs(wait_ms - sum(e["args"]["wait_us"] for e in jobs) / 1e3) < 0.06
        assert abs(run_ms - count["job-time-ns"] / 1e6) < 0.06 and megabytes == 4.6


def test_cpu_runs_and_names_in_bins():
    done = launch(f"{SOURCE} ! queue name=q bin.( name=inner q. ! {INVERT} name=a backend=cpu ! fakesink )")
    assert [(e["name"], e["args"]["kernel"]) for e in read_lanes()["inner/a"]] == [("cpu", "convert")] * 5
    row = summary_row(done, "inner/a")
    assert (row[0], row[4], row[6]) == (0, 5, 0)


def test_copies_after_a_tee():
    branches = f"tee name=t ! queue ! {INVERT} name=a ! fakesink t. ! queue ! fakesink"
    assert_copies(launch(f"{SOURCE} ! {branches}"), a=(5, "or a tee"))
    # The advice works.
    assert_copies(launch(f"{SOURCE} ! {INVERT} ! {branches}"))


def test_copies_for_system_output():
    done = launch(f"{SOURCE} ! {INVERT} name=a output-memory=system ! {INVERT} name=b ! fakesink")
    assert_copies(done, a=(5, "output-memory=system"), b=(5, "the input is in system memory"))


def test_copies_without_contiguous_memory():
    done = launch(f"{SOURCE} ! {INVERT} name=a ! fakesink enable-last-sample=false", DELCORE_EMULATOR="fault=alloc@1")
    assert_copies(done, a=(1, "ran out of contiguous memory"))


def test_copies_of_audio():
    done = launch("audiotestsrc num-buffers=3 ! delcorefir kernel=<0.5,0.5> latency=0 name=a ! fakesink")
    assert_copies(done, a=(3, "nothing to fix"))


def test_copies_of_text():
    if subprocess.run(["gst-inspect-1.0", "textoverlay"], capture_output=True).returncode:
        raise tap.Skip("textoverlay is not installed")
    assert_copies(launch(f"{SOURCE} ! textoverlay text=Gate ! delcoreoverlay name=a ! fakesink"), a=(1, "new text or logo"))


def test_copies_of_foreign_descriptors():
    assert_copies(trace([FEED, "whole", "a"]))
    assert_copies(trace([FEED, "several", "a"]), a=(1, "several memories"))
    assert_copies(trace([FEED, "misaligned", "a"]), a=(1, "not a multiple of 4"))
    assert_copies(trace([FEED, "whole", "a"], DELCORE_EMULATOR="fault=import@1"), a=(1, "refused to import"))


def test_names_stay_text():
    trace([FEED, "whole", b'"}],\\ \n\t%s \xc3\xa9 \xff'])
    name = '"}],\\ \n\t%s é \ufffd'
    assert name in read_lanes() and {e["name"] for e in slices_of(read_lanes(), "core")} == {name}


def test_parameters():
    trace([FEED, "whole", "a"], params='file="a trace.json"')
    assert json.loads(Path("a trace.json").read_text())
    for params, words in {
        "": "copy ms",
        "path=x": "takes file=PATH",
        "file": "takes file=PATH",
        "file=absent/x": "cannot write absent/x: No such file",
        "file=/dev/full": "cannot write /dev/full: No space",
    }.items():
        done = trace([FEED, "whole", "a"], params=params)
        assert words in done.stderr and summary_row(done, "a")[0] > 0, done


def test_passthrough_is_said():
    assert "no delcore element has worked" in launch(f"{SOURCE} ! delcorebalance ! fakesink").stderr
    assert read_lanes() == {}


def test_plugin_is_not_hidden():
    for _ in range(2):
        assert "delcoreconvert:" in subprocess.check_output(["gst-inspect-1.0", "delcore"], text=True)
        assert summary_row(trace([FEED, "whole", "a"]), "a")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    # GST_TRACERS changes the registry, which other tests are using.
    subprocess.run([FEED, "whole", "a"], check=True)
    os.environ["GST_REGISTRY"] = shutil.copy(os.environ["GST_REGISTRY"], folder)
    cases = tap.find_cases(globals())
    tap.run([(name, case) for name, case in cases if name in sys.argv[2:]] or cases)
