#!/usr/bin/python3
"""Finds objects in a video with an ONNX detector, outlines them, and records the result.

Each object is also printed as a line of JSON, with its box in the video's pixels.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Iterator, List, NamedTuple, Optional, Tuple

import cv2
import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import GLib, Gst, GstVideo  # noqa: E402

# One read of each frame gives the picture to record and a small one for the network.
SOURCE = """
    uridecodebin name=input caps=video/x-raw expose-all-streams=false ! delcoremultiscale name=split
    split.src_0 ! video/x-raw,format=I420 ! queue ! appsink name=frames sync=false max-buffers=2
    split.src_1 ! video/x-raw,width={width},pixel-aspect-ratio=1/1 ! queue
    ! delcoretensor width={width} height={height} channels={channels}
        mean="<{mean}>" scale="<{scale}>" pad-color=0x727272 output-memory=system
    ! appsink name=tensors sync=false max-buffers=2"""
RECORDER = """
    appsrc name=frames format=time block=true ! delcoreoverlay draw-roi=*
    ! {encoder} ! filesink name=output"""
# Two boxes of a class that overlap by more than this share are one object.
MOST_OVERLAP = 0.45

Box = Tuple[float, float, float, float]  # left, top, width and height


class Detection(NamedTuple):
    box: Box
    kind: int
    confidence: float


def decode(output: np.ndarray, style: str, threshold: float) -> Iterator[Detection]:
    """Boxes in the tensor's pixels. A detector with another kind of output needs only this changed."""
    rows = output[0].T if style == "yolov8" else output[0]
    scores = rows[:, 4:] if style == "yolov8" else rows[:, 5:] * rows[:, 4:5]
    kinds, confidences = scores.argmax(axis=1), scores.max(axis=1)
    boxes = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]])
    for kind in np.unique(kinds[confidences > threshold]):
        own = np.flatnonzero(kinds == kind)
        kept = cv2.dnn.NMSBoxes(boxes[own].tolist(), confidences[own].tolist(), threshold, MOST_OVERLAP)
        for index in own[np.array(kept, dtype=int).flatten()]:
            yield Detection(tuple(boxes[index].tolist()), int(kind), float(confidences[index]))


def map_back(box: Box, tensor: Gst.Buffer, frame: GstVideo.VideoInfo) -> Box:
    """The tensor shows the whole frame, so its meta's rectangle is all that is needed."""
    picture = GstVideo.buffer_get_video_region_of_interest_meta_id(tensor, 0)
    columns = np.clip((np.array([box[0], box[0] + box[2]]) - picture.x) / picture.w, 0, 1) * frame.width
    rows = np.clip((np.array([box[1], box[1] + box[3]]) - picture.y) / picture.h, 0, 1) * frame.height
    return columns[0], rows[0], columns[1] - columns[0], rows[1] - rows[0]


def share(buffer: Gst.Buffer) -> Gst.Buffer:
    """The same pixels in a buffer that may be given metas. Python's copy() only adds a reference."""
    flags = Gst.BufferCopyFlags
    return buffer.copy_region(flags.FLAGS | flags.TIMESTAMPS | flags.META | flags.MEMORY, 0, buffer.get_size())


def attach(frame: Gst.Buffer, box: List[int], label: str, confidence: float) -> None:
    details = Gst.Structure.new_empty("detection")
    details.set_value("confidence", confidence)
    GstVideo.buffer_add_video_region_of_interest_meta(frame, label, *box).add_param(details)


def check(message: Optional[Gst.Message]) -> None:
    if message and message.type == Gst.MessageType.ERROR:
        sys.exit(f"{message.src.get_name()}: {message.parse_error()[0].message}")


def pull(pipeline: Gst.Pipeline, name: str) -> Optional[Gst.Sample]:
    """None at the end."""
    sink = pipeline.get_by_name(name)
    while True:
        sample = sink.emit("try-pull-sample", 100 * Gst.MSECOND)
        check(pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR))
        if sample or sink.get_property("eos"):
            return sample


def annotate(options: argparse.Namespace, network: cv2.dnn_Net, source: Gst.Pipeline, recorder: Gst.Pipeline) -> None:
    labels = options.labels.read_text(encoding="utf-8-sig").splitlines() if options.labels else []
    feed = recorder.get_by_name("frames")

    # Both branches carry every frame, so their samples come in pairs.
    while (sample := pull(source, "frames")) and (small := pull(source, "tensors")):
        tensor = small.get_buffer()
        frame = share(sample.get_buffer())
        info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
        values = np.frombuffer(tensor.extract_dup(0, tensor.get_size()), np.float32)

        network.setInput(values.reshape(1, 3, options.height, options.width))
        for found in decode(network.forward(), options.style, options.threshold):
            box = [round(side) for side in map_back(found.box, tensor, info)]
            label = labels[found.kind] if found.kind < len(labels) else str(found.kind)
            if min(box[2:]) > 0:
                attach(frame, box, label, found.confidence)
                print(json.dumps({"time": frame.pts / Gst.SECOND, "label": label, "box": box,
                                  "confidence": round(found.confidence, 3)}), flush=True)  # fmt: skip
        feed.set_property("caps", sample.get_caps())
        feed.emit("push-buffer", frame)
        check(recorder.get_bus().pop_filtered(Gst.MessageType.ERROR))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("model", help="an ONNX detector that takes float32 in NCHW")
    parser.add_argument("input", help="a file or a URI")
    parser.add_argument("output", help="the file to record to")
    parser.add_argument("--width", type=int, default=640, help="of the network's input")
    parser.add_argument("--height", type=int, default=640, help="likewise")
    parser.add_argument("--channels", choices=["rgb", "bgr"], default="rgb", help="their order")
    parser.add_argument("--mean", default="0", help="one number, or three with commas")
    parser.add_argument("--scale", default="0.003921569", help="likewise")
    parser.add_argument("--style", choices=["yolov8", "yolov5"], default="yolov8", help="of the network's output")
    parser.add_argument("--threshold", type=float, default=0.4, help="the least confidence")
    parser.add_argument("--labels", type=Path, help="a file with a line for each class")
    parser.add_argument("--encoder", default="jpegenc ! matroskamux", help="as in gst-launch-1.0")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    network = cv2.dnn.readNetFromONNX(options.model)
    Gst.init(None)
    source = Gst.parse_launch(SOURCE.format(**vars(options)))
    recorder = Gst.parse_launch(RECORDER.format(**vars(options)))
    uri = options.input if Gst.uri_is_valid(options.input) else Gst.filename_to_uri(options.input)

    source.get_by_name("input").set_property("uri", uri)
    recorder.get_by_name("output").set_property("location", options.output)
    try:
        # The source first, so that a wrong input does not cost an earlier recording.
        for pipeline in source, recorder:
            pipeline.set_state(Gst.State.PLAYING)
            check(pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR))
        try:
            annotate(options, network, source, recorder)
        except KeyboardInterrupt:
            pass  # and the recording is still finished
        recorder.get_by_name("frames").emit("end-of-stream")
        ending = Gst.MessageType.EOS | Gst.MessageType.ERROR
        check(recorder.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, ending))
    finally:
        source.set_state(Gst.State.NULL)
        recorder.set_state(Gst.State.NULL)


if __name__ == "__main__":
    try:
        main()
    except (GLib.Error, cv2.error, OSError) as error:
        sys.exit(str(error))
