#include "tests/bench/remap-rival.h"
#include "tests/bench/tensor-rival.h"
#include "tests/bench/yuv-rivals.h"

#define VIDEO(format, width, height)                                                               \
    "video/x-raw,format=" format ",width=" #width ",height=" #height ",pixel-aspect-ratio=1/1"
#define HD(format) VIDEO(format, 1920, 1080)
#define DEEP_BAYER "video/x-bayer,format=bggr12le,width=1920,height=1080,pixel-aspect-ratio=1/1"
#define BAYER "video/x-bayer,format=bggr,width=1920,height=1080,pixel-aspect-ratio=1/1"
#define FIELDS ",interlace-mode=interleaved"
#define VIDEOCONVERT "videoconvert n-threads=2"
#define NEAREST "chroma-resampler=nearest"
/* As in the manual's recorder. */
#define HIDDEN "\"<<0.7,0, 1,0, 1,0.45, 0.8,0.35>>\""
#define ZONES "\"<<0,0.6, 0.5,0.6, 0.5,1, 0,1>,<0.5,0.6, 1,0.8, 1,1, 0.5,1>>\""
#define CLOCK "halignment=left valignment=top shaded-background=true"
#define STAR "\"<<0.5,0.1, 0.65,0.9, 0.25,0.4, 0.75,0.4, 0.35,0.9>>\""
#define DETECTOR "delcoretensor width=640 height=640 pad-color=0x727272 "
/* A camera's other two outputs. "!" without spaces keeps our properties off these elements. */
#define SUB_STREAM(through) " m.!" through VIDEO("NV12", 640, 360) "!fakesink async=false"
#define NETWORK_INPUT(through) " m.!" through VIDEO("RGB", 480, 270) "!fakesink async=false"
#define CONVERTER "delcoreconvert backend=cpu n-threads=2 !"
#define TEXT(...) #__VA_ARGS__
#define LIST(...) "<" TEXT(__VA_ARGS__) ">"

#ifndef HAVE_OPENCV
const BenchRival opencv_remap_nv12 = {"OpenCV", NULL};
#endif
#ifndef HAVE_OPENCV_DNN
const BenchRival opencv_letterbox_blob = {"OpenCV", NULL};
#endif

/* clang-format off */
const BenchCase bench_cases[] = {
    {"nv12-bgrx", HD("NV12"), HD("BGRx"), VIDEOCONVERT, "delcoreconvert", 4,
     &libyuv_nv12_to_bgrx, NEAREST, 0.95, .in_emulator_mean = TRUE},
    {"i420-bgrx", HD("I420"), HD("BGRx"), VIDEOCONVERT, "delcoreconvert " NEAREST, 1.5,
     &libyuv_i420_to_bgrx, NULL, 0.95, .in_emulator_mean = TRUE},
    {"bgrx-nv12", HD("BGRx"), HD("NV12"), VIDEOCONVERT, "delcoreconvert", 4,
     &libyuv_bgrx_to_nv12, NEAREST, 0.95, .in_emulator_mean = TRUE},
    {"yuy2-nv12", HD("YUY2"), HD("NV12"), VIDEOCONVERT, "delcoreconvert", 5,
     &libyuv_yuy2_to_nv12, NEAREST, 0.95, .in_emulator_mean = TRUE},
    {"nv12-720p", HD("NV12"), VIDEO("NV12", 1280, 720), "videoscale n-threads=2", "delcoreconvert", 4.5,
     &libyuv_scale_nv12, NEAREST, 2, .in_emulator_mean = TRUE},
    {"i420-turn", HD("I420"), VIDEO("I420", 1080, 1920), "videoflip video-direction=90r",
     "delcoreconvert video-direction=90r", 4,
     &libyuv_turn_i420, NEAREST, 1.2, .in_emulator_mean = TRUE},
    {"preview", HD("NV12"), VIDEO("BGRx", 720, 1280),
     "videoscale n-threads=2 ! " VIDEO("NV12", 1280, 720) " ! videoflip video-direction=90r ! " VIDEOCONVERT,
     "delcoreconvert video-direction=90r", 5.5,
     &libyuv_preview, NEAREST, 1.5, .in_emulator_mean = TRUE},
    {"p010-nv12", HD("P010_10LE"), HD("NV12"), VIDEOCONVERT, "delcoreconvert", .target = 5},
    {"p010-bgrx", HD("P010_10LE"), HD("BGRx"), VIDEOCONVERT, "delcoreconvert", .target = 10},
    {"v210-nv12", HD("v210"), HD("NV12"), VIDEOCONVERT, "delcoreconvert", .target = 6},
    {"p010-720p", HD("P010_10LE"), VIDEO("P010_10LE", 1280, 720), "videoscale n-threads=2", "delcoreconvert", .target = 1},
    {"p010-nearest", HD("P010_10LE"), VIDEO("P010_10LE", 1280, 720), "videoscale n-threads=2 method=nearest-neighbour",
     "delcoreconvert method=nearest-neighbour", .target = 1},
    {"gray16-nearest", HD("GRAY16_LE"), VIDEO("GRAY16_LE", 1280, 720), "videoscale n-threads=2 method=nearest-neighbour",
     "delcoreconvert method=nearest-neighbour", .target = 1},
    {"nv24-ayuv", HD("NV24"), HD("AYUV"), VIDEOCONVERT, "delcoreconvert", .target = 1},
    {"interlaced", HD("NV12") FIELDS, VIDEO("NV12", 1280, 720) FIELDS, "videoscale n-threads=2", "delcoreconvert", .target = 1},
    {"interlaced-bgrx", HD("NV12") FIELDS, HD("BGRx") FIELDS, VIDEOCONVERT, "delcoreconvert", .target = 1},
    {"a420-bgra", HD("A420"), HD("BGRA"), VIDEOCONVERT, "delcoreconvert", .target = 1},
    {"levels", HD("GRAY16_LE"), HD("NV12"), NULL, "delcoreconvert levels=<7000,9000>", .target = 0},
    {"multiscale", HD("NV12"), VIDEO("NV12", 1280, 720),
     "m.!" CONVERTER "identity" SUB_STREAM(CONVERTER) NETWORK_INPUT(CONVERTER) " tee name=m",
     "m.!identity" SUB_STREAM("") NETWORK_INPUT("") " delcoremultiscale name=m", .target = 1},
    {"balance", HD("I420"), NULL, "videobalance contrast=1.2 saturation=1.3 hue=0.1",
     "delcorebalance contrast=1.2 saturation=1.3 hue=0.1", .target = 5},
    {"median", HD("I420"), NULL, "videomedian filtersize=9", "delcoremedian filtersize=9", .target = 100},
    {"blur", HD("AYUV"), NULL, "gaussianblur sigma=1.2", "delcoreblur sigma=1.2", .target = 35},
    {"edge", HD("I420"), NULL, NULL, "delcoreedge", .target = 0},
    {"convolve", HD("I420"), NULL, NULL, "delcoreconvolve kernel=<-2,-1,0,-1,1,1,0,1,2>", .target = 0},
    {"user-kernel", HD("NV12"), NULL, NULL, "delcorekernel", .arrange = bench_use_example_kernel},
    {"debayer", BAYER, HD("BGRx"), "bayer2rgb", "delcoredebayer", .target = 2},
    {"debayer-full", BAYER, HD("NV12"), NULL,
     "delcoredebayer method=malvar black-level=16 auto-white-balance=true gamma=2.2 "
     "color-matrix=<1.5,-0.3,-0.2,-0.2,1.4,-0.2,0.0,-0.5,1.5>", .target = 0},
    {"debayer-12", DEEP_BAYER, HD("BGRx"), NULL, "delcoredebayer", .target = 0},
    {"debayer-12-full", DEEP_BAYER, HD("NV12"), NULL,
     "delcoredebayer method=malvar black-level=256 auto-white-balance=true gamma=2.2 "
     "color-matrix=<1.5,-0.3,-0.2,-0.2,1.4,-0.2,0.0,-0.5,1.5>", .target = 0},
    /* One field of each frame, since a step takes one output. */
    {"deinterlace", HD("I420"), NULL, "deinterlace mode=interlaced fields=top method=yadif",
     "delcoredeinterlace mode=interlaced fields=top", .target = 6},
    {"denoise", HD("NV12"), NULL, NULL, "delcoredenoise", .target = 0},
    {"motion", HD("NV12"), NULL, NULL, "delcoremotion", .target = 0},
    {"mosaic", HD("NV12"), HD("NV12"), "compositor", "delcorecompositor", 3,
     .n_inputs = 4, .arrange = bench_arrange_mosaic},
    {"fade", HD("NV12"), HD("NV12"), "compositor", "delcorecompositor",
     .n_inputs = 2, .arrange = bench_arrange_fade},
    {"caption", HD("NV12"), NULL, "overlaycomposition", "delcoreoverlay", .arrange = bench_arrange_caption},
    {"pixelate", HD("NV12"), NULL, NULL, "delcoreoverlay mask-mode=pixelate masks=<<301,200,640,480>>", .target = 0},
    {"polygon", HD("NV12"), NULL, NULL, "delcoreoverlay polygons=" STAR, .target = 0},
    {"polygon-pixelate", HD("NV12"), NULL, NULL, "delcoreoverlay mask-mode=pixelate polygons=" STAR, .target = 0},
    {"clock", HD("NV12"), NULL, "identity ! clockoverlay font-desc=\"Sans 12\" time-format=\"%F %T\" " CLOCK,
     "delcoreoverlay text=\"%F %T\" " CLOCK, .target = 0},
    {"detections", HD("NV12"), NULL, NULL, "delcoreoverlay draw-roi=*", .arrange = bench_arrange_detections},
    {"recorder", HD("NV12"), NULL, NULL,
     "delcoremotion zones=" ZONES " ignore=" HIDDEN " ! delcoreoverlay name=overlay polygons=" HIDDEN " " CLOCK,
     .arrange = bench_arrange_recorder, .period = 25},
    {"warp", HD("NV12"), NULL, NULL,
     "delcorewarp camera=\"" LIST(REMAP_CAMERA) "\" distortion=\"" LIST(REMAP_DISTORTION) "\"",
     .rival = &opencv_remap_nv12, .rival_target = 1},
    {"tensor", HD("NV12"), NULL, NULL, DETECTOR "scale=<0.003921569>",
     .rival = &opencv_letterbox_blob, .rival_target = 5},
    {"tensor-float16", HD("NV12"), NULL, NULL, DETECTOR "scale=<0.003921569> type=float16", .target = 0},
    {"tensor-uint8", HD("NV12"), NULL, NULL, DETECTOR "type=uint8 layout=nhwc", .target = 0},
    {.name = NULL},
};
