#!/usr/bin/env bash
# demo.sh CAMERA [VIDEO]: a surveillance camera on the emulated DSP. Without a video, the program CAMERA films a street.
set -euo pipefail
out=demo-output
export DELCORE_BACKEND=${DELCORE_BACKEND:-emulator}

full=video/x-raw,format=NV12,width=768,height=432,pixel-aspect-ratio=1/1
half=video/x-raw,width=384,height=216

if (($# == 1)); then
    exec 3< <("$1" "${DEMO_FRAMES:-120}")
    source=(fdsrc fd=3 blocksize=1327104 ! rawvideoparse format=bgrx width=768 height=432 framerate=15/1
        ! delcoreconvert name=input ! "$full")
elif (($# > 2)); then
    echo "The demo takes one video" >&2
    exit 2
elif [[ -f $2 && -r $2 ]]; then
    # By descriptor, since gst-launch would parse quotes in a name.
    exec 3<"$2"
    # A file's lens is not known, so the first delcorewarp bends it as the street's lens would.
    source=(filesrc location=/dev/fd/3 ! decodebin ! delcoreconvert name=unpack ! delcoredeinterlace name=deinterlace fields=top
        ! delcoreconvert name=input video-direction=auto method=bilinear2 ! "$full"
        ! delcorewarp name=lens "distortion=<0.5,0.5,0,0,0.5>")
else
    echo "Cannot read the video $2" >&2
    exit 1
fi

zones='<<0,0.71,0.5,0.71,0.5,1,0,1>,<0.5,0.71,1,0.71,1,1,0.5,1>>'
(($# == 1)) || zones='<<0,0.25,0.5,0.25,0.5,1,0,1>,<0.5,0.25,1,0.25,1,1,0.5,1>>'
windows='<<0.635,0.085,0.825,0.085,0.825,0.365,0.635,0.365>>'
caption=(halignment=absolute valignment=absolute xpos=0 ypos=0 shaded-background=true)

pipeline=("${source[@]}" ! progressreport update-freq=1 ! delcoremultiscale name=camera
    camera.src_0 ! queue ! "$full"
    ! delcorewarp name=correct "distortion=<-0.5,0.25,0,0>"
    ! delcoredenoise name=denoise
    ! delcoremotion name=motion "zones=$zones" "ignore=$windows"
    ! delcoreoverlay name=mask "polygons=$windows" mask-mode=pixelate draw-roi=motion
    ! delcoremultiscale name=streams
    streams.src_0 ! queue ! "$full" ! delcoreoverlay name=main "text=Main stream  %F %T" "${caption[@]}" ! wall.sink_0
    streams.src_1 ! queue ! "$half" ! delcoreoverlay name=sub "text=Sub stream  %T" "font-desc=Sans 20" "${caption[@]}" ! wall.sink_1
    camera.src_1 ! queue ! "$half" ! delcoreoverlay name=raw "text=From the camera" "font-desc=Sans 20" "${caption[@]}" ! wall.sink_2
    delcorecompositor name=wall background=white sink_0::xpos=392 sink_1::ypos=216
    ! delcoreconvert name=output ! video/x-raw,format=I420,colorimetry=1:4:0:0 ! jpegenc ! tee name=jpeg
    jpeg. ! queue ! multifilesink "location=$out/demo.jpg"
    jpeg. ! queue ! matroskamux ! filesink "location=$out/demo.mkv")

mkdir -p "$out"
rm -f "$out"/demo.{jpg,mkv}
echo "gst-launch-1.0 ${pipeline[*]@Q}" | sed -E "s/'([[:alnum:]!=,.:_\/-]+)'/\1/g"
echo

# Of all that -v and -m print, keep the progress, the alarms, each element's statistics and any trouble.
# Fails at the first error.
keep_the_news() (
    trap '' INT
    sed -u -n -E \
        -e '/^ERROR/{p;q1}' -e '/WARNING|CRITICAL/p' \
        -e 's/^progressreport0 \(.*\): */Done: /p' \
        -e '/delcore-motion, /{s/.*event=\(string\)([a-z]+),.*zone=\(uint\)([0-9]+).*/Motion \1s in zone \2/p}' \
        -e '/: stats = delcore-stats/{s/.*:([a-z]+): stats = delcore-stats,/\1:/; s/\([a-z0-9]+\)//g; s/;$//; p}'
)

# Ctrl-C ends a long video early, and keeps what has been written.
trap : INT
exec 4< <(LC_ALL=C.UTF-8 exec gst-launch-1.0 -v -m "${pipeline[@]}" 2>&1)
launcher=$!
if ! keep_the_news <&4 || ! wait "$launcher" || [[ ! -s $out/demo.jpg ]]; then
    # gst-launch can wait for ever after an error that comes before its main loop runs.
    kill "$launcher" 2>/dev/null || true
    echo "The demo failed${2:+: does $2 hold video that GStreamer can decode?}" >&2
    exit 1
fi
cat <<TEXT

Wrote $out/demo.mkv, and its last frame as $out/demo.jpg.
Top left is the camera's picture${2:+: the video, bent as by a wide lens}. The main and the sub stream are corrected and denoised.
Motion is boxed only in two zones, the left and right of the foreground, and a privacy mask hides a part at the top.
TEXT
