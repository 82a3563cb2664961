#!/usr/bin/python3
"""tensor.py GSTREAMER_VERSION: delcoretensor against OpenCV, and docs/examples/detect.py.

Debian's modules are for this Python, and for Debian's GStreamer.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

try:
    import cv2
    import gi
    import numpy as np

    gi.require_version("Gst", "1.0")
    gi.require_version("GstVideo", "1.0")
    from gi.repository import Gst, GstVideo
except (ImportError, ValueError) as error:
    print(f"1..1\nok 1 tensor # SKIP {error}")
    sys.exit()
if not sys.argv[1].startswith(f"{Gst.VERSION_MAJOR}.{Gst.VERSION_MINOR}."):
    print("1..1\nok 1 tensor # SKIP Python's bindings are for another version of GStreamer")
    sys.exit()

EXAMPLE = Path(__file__).resolve().parents[2] / "docs/examples/detect.py"
MEAN, SCALE = (123.675, 116.28, 103.53), 1 / 58


def make_tensor(picture, settings):
    """Returns the buffer."""
    height, width, _ = picture.shape
    pipeline = Gst.parse_launch(f"appsrc name=in caps=video/x-raw,format=RGB,width={width},height={height},framerate=1/1"
                                f" ! delcoretensor {settings} ! appsink name=out sync=false")
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_by_name("in").emit("push-buffer", Gst.Buffer.new_wrapped(picture.tobytes()))
    sample = pipeline.get_by_name("out").emit("try-pull-sample", 100 * Gst.SECOND)
    pipeline.set_state(Gst.State.NULL)
    return sample.get_buffer().copy_deep()


def read(buffer, kind):
    return np.frombuffer(buffer.extract_dup(0, buffer.get_size()), kind)


def new_noise(width, height):
    return np.random.default_rng(1).integers(0, 256, (height, width, 3), np.uint8)


def test_it_is_within_two_levels_of_opencv():
    """On noise, where any difference of phase shows."""
    cases = [  # the input, the tensor, the fit, and where the part that is taken lies in each
        ((1920, 1080), (640, 640), "letterbox", (0, 0, 1920, 1080), (0, 140, 640, 360)),
        ((500, 375), (416, 416), "letterbox", (0, 0, 500, 375), (0, 52, 416, 312)),
        ((200, 300), (640, 640), "letterbox", (0, 0, 200, 300), (106, 0, 427, 640)),
        ((1280, 720), (299, 299), "stretch", (0, 0, 1280, 720), (0, 0, 299, 299)),
        ((640, 480), (224, 224), "crop", (80, 0, 480, 480), (0, 0, 224, 224)),
    ]
    for size, (width, height), fit, source, (x, y, w, h) in cases:
        picture = new_noise(*size)
        scaled = cv2.resize(picture[source[1]:source[1] + source[3], source[0]:source[0] + source[2]], (w, h))
        padded = cv2.copyMakeBorder(scaled, y, height - y - h, x, width - x - w, cv2.BORDER_CONSTANT, value=(1, 2, 3))
        for backend, channels in ("cpu", "rgb"), ("emulator", "bgr"):
            expected = cv2.dnn.blobFromImage(padded, SCALE, mean=MEAN, swapRB=channels == "bgr")
            tensor = make_tensor(picture, f"backend={backend} width={width} height={height} fit={fit} channels={channels} "
                                          f"mean=<{','.join(map(str, MEAN))}> scale=<{SCALE}> pad-color=0x010203")
            levels = np.abs(read(tensor, np.float32) - expected.flatten()).max() / SCALE
            print(f"# {size} to {fit} {width}x{height}: {levels:.2f} levels")
            assert levels < 2.001
            meta = GstVideo.buffer_get_video_region_of_interest_meta_id(tensor, 0)
            assert (meta.x, meta.y, meta.w, meta.h) == (x, y, w, h)
            assert tuple(meta.get_param("delcore-source").get_value(name) for name in ("x", "y", "width", "height")) == source


def test_other_types_are_numpys():
    picture = new_noise(64, 48)
    exact = (picture.flatten() - 100.25) * 1.5
    for kind, expected in (np.float16, exact), (np.uint8, exact.round().clip(0, 255)), (np.int8, exact.round().clip(-128, 127)):
        tensor = make_tensor(picture, f"layout=nhwc type={kind.__name__} mean=<100.25> scale=<1.5>")
        assert np.array_equal(read(tensor, kind), expected.astype(kind)), kind
    gray = read(make_tensor(picture, "channels=gray"), np.float32)
    assert np.abs(gray - cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).flatten()).max() <= 1


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protocol Buffers, from pairs of a field's number and an integer, text or a message."""
    encoded = b""
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        encoded += varint(number << 3) + varint(value) if isinstance(value, int) else varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def node(kind, inputs, output, **lists):
    attributes = [message((1, name), *((8, item) for item in items), (20, 7)) for name, items in lists.items()]
    return 1, message(*((1, name) for name in inputs), (2, output), (4, kind), *((5, each) for each in attributes))


def constant(name, array):
    return 5, message(*((1, side) for side in array.shape), (2, 1 if array.dtype == np.float32 else 7), (8, name), (9, array.tobytes()))


def port(number, name, shape):
    return number, message((1, name), (2, message((1, message((1, 1), (2, message(*((1, message((1, side))) for side in shape))))))))


def write_network(path, style):
    """Each cell of 8x8 in a 64x64 input is a box. Its first class's score is its red, and its second's its blue."""
    count = 6 if style == "yolov8" else 7
    weights, grid = np.zeros((count, 3, 8, 8), np.float32), np.zeros((1, count, 8, 8), np.float32)
    weights[-2, 0] = weights[-1, 2] = 1 / 64
    grid[0, :2] = np.meshgrid(np.arange(4, 64, 8), np.arange(4, 64, 8))
    grid[0, 2:4], grid[0, 4:-2] = 8, 1
    order = [0, 1, 2] if style == "yolov8" else [0, 2, 1]
    graph = message(
        node("Conv", ["images", "weights"], "means", kernel_shape=[8, 8], strides=[8, 8]),
        node("Add", ["means", "grid"], "cells"),
        node("Reshape", ["cells", "shape"], "boxes"),
        node("Transpose", ["boxes"], "output", perm=order),
        constant("weights", weights), constant("grid", grid), constant("shape", np.array([1, count, 64], np.int64)),
        port(11, "images", [1, 3, 64, 64]), port(12, "output", [[1, count, 64][axis] for axis in order]))
    path.write_bytes(message((1, 7), (7, graph), (8, message((2, 11)))))


def run_example(folder, *arguments):
    """Without GStreamer's log, which ./run leaks turns on."""
    return subprocess.run([sys.executable, EXAMPLE, "--width=64", "--height=64", *arguments], cwd=folder, text=True, capture_output=True,
                          timeout=200, env=os.environ | {"GST_DEBUG": "0"})


def check_example(style):
    """A red patch walks along, and a blue one shows in every second frame. A cell is 40 pixels."""
    expected = [[("red", [40 * n, 40, 40, 40])] + [("blue", [240, 120, 40, 40])] * (n % 2) for n in range(6)]
    with tempfile.TemporaryDirectory() as folder:
        write_network(Path(folder, "net.onnx"), style)
        Path(folder, "labels.txt").write_text("red\r\nblue\r\n")
        writer = cv2.VideoWriter(f"{folder}/a video.avi", cv2.CAP_OPENCV_MJPEG, cv2.VideoWriter_fourcc(*"MJPG"), 10, (320, 160))
        for patches in expected:
            frame = np.zeros((160, 320, 3), np.uint8)
            for label, (x, y, w, h) in patches:
                frame[y:y + h, x:x + w, 2 if label == "red" else 0] = 255
            writer.write(frame)
        writer.release()

        done = run_example(folder, "net.onnx", "a video.avi", "out.mkv", f"--style={style}", "--labels=labels.txt", "--threshold=0.6")
        assert done.returncode == 0 and not done.stderr, done.stderr
        found = [json.loads(line) for line in done.stdout.splitlines()]
        assert [(round(each["time"] * 10), each["label"], each["box"]) for each in found] == [
            (n, *patch) for n, patches in enumerate(expected) for patch in patches], found

        recording = cv2.VideoCapture(f"{folder}/out.mkv")
        for patches in expected:
            luma = cv2.cvtColor(recording.read()[1], cv2.COLOR_BGR2GRAY).astype(int)
            for _, (x, y, w, h) in patches:
                # An outline is lighter than either patch, and than black.
                assert luma[y + h - 3:y + h + 2, x + 30].max() > luma[y + 30, x + 30] + 30
            assert (luma[115:, 235:285].max() > 60) == (len(patches) == 2)
        assert not recording.read()[0]


def test_the_example_outlines_what_a_network_finds():
    check_example("yolov8")


def test_the_example_reads_the_older_style_of_output():
    check_example("yolov5")


def test_the_example_says_what_is_wrong():
    with tempfile.TemporaryDirectory() as folder:
        write_network(Path(folder, "net.onnx"), "yolov8")
        Path(folder, "out.mkv").write_text("kept")
        for model, words in ("absent.onnx", "absent.onnx"), ("net.onnx", "not found"):
            done = run_example(folder, model, "absent.avi", "out.mkv")
            assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr, done.stderr
        assert Path(folder, "out.mkv").read_text() == "kept"


Gst.init(None)
tap.run(tap.find_cases(globals()))
