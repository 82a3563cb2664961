#!/usr/bin/env python3
"""The plugin under gst-inspect-1.0, and each layer's log."""

import os
import re
import subprocess
import tempfile

import tap

OPENING = re.compile(r"delcore-device-DEBUG: .*opening")


def run(command, **variables):
    return subprocess.check_output(command.split(), env={**os.environ, **variables}, stderr=subprocess.STDOUT, text=True, timeout=60)


def launch(**variables):
    return run("gst-launch-1.0 videotestsrc num-buffers=1 ! delcorebalance invert=true ! delcorelinkmon links=absent ! fakesink", **variables)


def test_inspection_never_opens_the_device():
    assert OPENING.search(launch(G_MESSAGES_DEBUG="delcore-device"))
    names = re.findall(r"^  (delcore\w+):", run("gst-inspect-1.0 delcore"), re.M)
    assert "delcoreconvert" in names
    for name in names:
        output = run(f"gst-inspect-1.0 {name}", G_MESSAGES_DEBUG="delcore-device", DELCORE_BACKEND="dsp")
        assert "Element Properties" in output and not OPENING.search(output), output
    with tempfile.TemporaryDirectory() as folder:
        # A fresh registry, so that the plugin is scanned too.
        output = run("gst-inspect-1.0 delcore", G_MESSAGES_DEBUG="delcore-device", GST_REGISTRY=f"{folder}/r", GST_PLUGIN_SYSTEM_PATH="")
        assert "delcoreconvert" in output and not OPENING.search(output), output


def test_each_layer_has_a_log():
    layers = {"delcore-stream", "delcore-device", "delcore-emulator", "delcore-link"}
    for wanted in [layers, {"delcore-stream"}, set()]:
        output = launch(G_MESSAGES_DEBUG=" ".join(wanted), DELCORE_EMULATOR="fault=error@1")
        assert set(re.findall(r"(delcore-\w+)-DEBUG", output)) == wanted, output
    output = launch(GST_DEBUG="delcore*:6", GST_DEBUG_NO_COLOR="1")
    assert set(re.findall(r" (delcore\w*) \S+\.c:", output)) == {"delcore", "delcorememory"}, output


tap.run(tap.find_cases(globals()))
