#!/usr/bin/env python3
"""demo.py CAMERA: runs the demo on the street and on files, and reads its picture."""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

DEMO = Path(__file__).with_name("demo.sh").resolve()
CAMERA = Path(sys.argv[1]).resolve()
WIDTH, HEIGHT = 1160, 432
# Each picture's corner and how many times it is reduced.
RAW, SUB, MAIN = (0, 0, 2), (0, 216, 2), (392, 0, 1)


def launch(line, folder):
    return subprocess.check_output(["gst-launch-1.0", "-q", *line.split()], cwd=folder)


def run_demo(folder, *video):
    return subprocess.run([DEMO, CAMERA, *video], cwd=folder, text=True, capture_output=True, timeout=100,
                          env={**os.environ, "DEMO_FRAMES": "40", "G_DEBUG": "fatal-warnings"})


def watch(folder, *video):
    """Returns what the demo printed, and a function that gives the RGB at a place of the scene in one of the pictures."""
    done = run_demo(folder, *video)
    assert done.returncode == 0 and "WARNING" not in done.stdout + done.stderr, done
    assert Path(folder, "demo-output/demo.mkv").stat().st_size > Path(folder, "demo-output/demo.jpg").stat().st_size
    rgb = launch("filesrc location=demo-output/demo.jpg ! jpegdec ! videoconvert ! video/x-raw,format=RGB ! fdsink", folder)
    assert len(rgb) == WIDTH * HEIGHT * 3

    def pixel(picture, x, y):
        left, top, reduction = picture
        at = ((top + y // reduction) * WIDTH + left + x // reduction) * 3
        return rgb[at:at + 3]

    return done.stdout, pixel


@functools.cache
def street():
    with tempfile.TemporaryDirectory() as folder:
        return watch(folder)


def test_it_tells_of_progress_and_of_motion_in_both_zones():
    for news in "Done: ", "Motion starts in zone 0", "Motion starts in zone 1", "denoise: backend=emulator, frames=40,":
        assert news in street()[0], street()[0]


def test_the_bent_kerb_is_straight_in_both_streams():
    def find_kerb(picture, x):
        return next(y for y in range(270, 320) if street()[1](picture, x, y)[1] > 140)

    assert find_kerb(RAW, 410) - find_kerb(RAW, 10) >= 4
    for picture in MAIN, SUB:
        assert all(abs(find_kerb(picture, x) - 296) <= 1 for x in (10, 410, 760))


def test_the_road_is_denoised():
    # The sensor's noise is 9.8 levels, and resampling alone leaves over 6.
    assert statistics.pstdev(street()[1](MAIN, x, y)[1] for x in range(520, 680) for y in range(228, 246)) < 4.5


def test_the_windows_are_masked_in_both_streams():
    def count_frames(picture, xs):
        return sum(min(street()[1](picture, x, y)) > 190 for x in xs for y in range(80, 150))

    for picture in MAIN, SUB:
        assert count_frames(picture, range(200, 320)) > 100
        assert count_frames(picture, range(492, 630)) == 0


def test_walkers_are_boxed_and_the_car_outside_the_zones_is_not():
    def count_yellow(x0, x1, y0, y1):
        pixels = (street()[1](MAIN, x, y) for x in range(x0, x1) for y in range(y0, y1))
        return sum(green > 195 and blue < 110 for _, green, blue in pixels)

    assert all(count_yellow(x - 50, x + 50, 330, 380) > 50 for x in (170, 470, 630))
    assert count_yellow(230, 410, 210, 294) < 20


def test_unusual_files_keep_their_colour():
    green = "videotestsrc pattern=solid-color foreground-color=0xff30a050 num-buffers"
    for name, line in {
        "still.png": f"{green}=1 ! video/x-raw,format=RGBA,width=33,height=71 ! pngenc",
        "interlaced.mkv": f"{green}=3 ! video/x-raw,format=UYVY,interlace-mode=interleaved ! matroskamux",
        "it's \"a\" ! clip, é.mkv": f"audiotestsrc num-buffers=4 ! vorbisenc ! mux. {green}=3 ! video/x-raw,format=I420 ! vp8enc ! matroskamux name=mux",
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            launch(f"{line} ! filesink location=clip", folder)
            Path(folder, "clip").rename(Path(folder, name))
            pixel = watch(folder, name)[1]
            for picture in RAW, SUB, MAIN:
                colour = pixel(picture, 384, 300)
                assert all(abs(a - b) <= 6 for a, b in zip(colour, b"\x30\xa0\x50")), (name, list(colour))


def test_what_is_no_video_is_refused_by_name():
    with tempfile.TemporaryDirectory() as folder:
        launch("audiotestsrc num-buffers=4 ! wavenc ! filesink location=audio.wav", folder)
        Path(folder, "notes.txt").write_text("No video here.\n" * 9)
        Path(folder, "empty").touch()
        for name in "audio.wav", "notes.txt", "empty", "missing":
            done = run_demo(folder, name)
            assert done.returncode == 1 and name in done.stderr and "Wrote" not in done.stdout, done


tap.run(tap.find_cases(globals()))
