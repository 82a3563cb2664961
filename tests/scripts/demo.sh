#!/usr/bin/env bash
# demo.sh [VIDEO]: sends a clip, or a generated picture, through the emulated DSP.
set -euo pipefail
out=demo-output

if (($# == 0)); then
    # A ball that crosses a faintly noisy test card.
    picture=video/x-raw,format=AYUV,width=768,height=576
    source=(videotestsrc num-buffers=150 pattern=smpte75 ! "$picture" ! scene.sink_0
        videotestsrc num-buffers=150 pattern=ball background-color=0 ! "$picture" ! scene.sink_1
        videotestsrc num-buffers=150 pattern=snow ! "$picture" ! scene.sink_2
        compositor name=scene sink_2::alpha=0.1 ! "$picture" ! videoconvert ! video/x-raw,format=I420)
elif [[ -f $1 && -r $1 ]]; then
    source=(filesrc "location=$1" ! decodebin ! video/x-raw)
else
    echo "Cannot read the video $1" >&2
    exit 1
fi

# The camera chain. Then zoomed in, mirrored, and with livelier colours, so that the difference shows.
effects=(delcoredenoise name=denoise backend=emulator
    ! delcoremotion name=motion backend=emulator draw-boxes=true box-color=0xffff8000
    ! delcoreconvert name=convert backend=emulator left=32 right=32 top=24 bottom=24
    video-direction=horiz method=lanczos saturation=1.5)

pipeline=("${source[@]}" ! tee name=before
    ! queue ! "${effects[@]}" ! video/x-raw,format=I420,width=640,height=480,pixel-aspect-ratio=1/1
    ! progressreport update-freq=1 ! tee name=after
    ! queue ! jpegenc ! avimux ! filesink async=false "location=$out/after.avi"
    compositor name=pair background=black sink_1::xpos=640
    ! videorate ! video/x-raw,format=RGB,framerate=1/2 ! pngenc ! multifilesink async=false "location=$out/before-after.png"
    before. ! queue ! videoscale ! video/x-raw,width=640,height=480,pixel-aspect-ratio=1/1 ! pair.sink_0
    after. ! queue ! pair.sink_1)

mkdir -p "$out"
echo "gst-launch-1.0 -v ${pipeline[*]@Q}" | sed -E "s/'([[:alnum:]!=,.:_\/-]+)'/\1/g"
echo
# Of all that -v prints, keep the progress, each element's statistics and any trouble.
gst-launch-1.0 -v "${pipeline[@]}" | sed -u -n -E \
    -e '/^progressreport|^ERROR|^WARNING/p' \
    -e '/: stats = delcore-stats/{s/.*:([a-z]+): stats = delcore-stats,/\1:/; s/\([a-z0-9]+\)//g; s/;$//; p}'
echo
echo "The first element copies its input, since the tee before it passes no pool on."
echo "Wrote $out/after.avi and $out/before-after.png"
