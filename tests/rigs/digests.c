/* Prints a digest of what each element makes of the same noise, to compare between builds. */
#include "tests/support/element.h"

#include <stdio.h>

#define N_BUFFERS 3
#define OTHER_BYTES ((gsize)152 * 88) /* of a mosaic, and of audio */
#define VIDEO(format) "video/x-raw,format=" #format ",width=152,height=88,framerate=30/1"
#define BAYER(order) "video/x-bayer,format=" #order ",width=152,height=88,framerate=30/1"
#define SCALED(format, width, height)                                                              \
    "video/x-raw,format=" #format ",width=" #width ",height=" #height
#define AUDIO(format) "audio/x-raw,format=" #format ",channels=2,rate=48000,layout=interleaved"

static const struct {
    const char *element, *input, *output;
} cases[] = {
    {"delcoreconvert", VIDEO(NV12), VIDEO(BGRx)},
    {"delcoreconvert chroma-resampler=nearest", VIDEO(I420), VIDEO(RGB)},
    {"delcoreconvert", VIDEO(BGRx), VIDEO(NV12)},
    {"delcoreconvert", VIDEO(BGR), VIDEO(RGB16)},
    {"delcoreconvert video-direction=horiz", VIDEO(YUY2), VIDEO(NV12)},
    {"delcoreconvert video-direction=90r", VIDEO(I420), NULL},
    {"delcoreconvert video-direction=90l left=3 top=5", VIDEO(NV12), SCALED(BGRx, 59, 101)},
    {"delcoreconvert method=lanczos", VIDEO(RGBA), SCALED(AYUV, 23, 17)},
    {"delcoreconvert method=catrom", VIDEO(UYVY), SCALED(Y444, 321, 241)},
    {"delcoreconvert", VIDEO(P010_10LE), VIDEO(BGRx)},
    {"delcoreconvert method=lanczos video-direction=90r", VIDEO(v210), SCALED(I420_12LE, 59, 101)},
    {"delcoreconvert levels=<900,50000> gamma=2.2", VIDEO(GRAY16_BE), VIDEO(A420)},
    {"delcorebalance contrast=1.3 saturation=0.7 hue=0.2", VIDEO(I420), NULL},
    {"delcorebalance gamma=2.2 brightness=0.1", VIDEO(BGRx), NULL},
    {"delcoreblur sigma=1.2", VIDEO(AYUV), NULL},
    {"delcoreblur sigma=6", VIDEO(RGB), NULL},
    {"delcoremedian filtersize=9", VIDEO(I420), NULL},
    {"delcoremedian filtersize=25", VIDEO(GRAY8), NULL},
    {"delcoreedge", VIDEO(NV12), NULL},
    {"delcoreconvolve kernel=\"<-1.5,-1,0,-1,0.3,1,0,1,1.5>\" bias=128", VIDEO(YUY2), NULL},
    {"delcoredebayer", BAYER(rggb), VIDEO(BGRx)},
    {"delcoredebayer method=malvar black-level=16 gamma=2.2", BAYER(gbrg), VIDEO(NV12)},
    {"delcoredeinterlace mode=interlaced method=linear fields=top", VIDEO(NV12), NULL},
    {"delcoredenoise", VIDEO(I420), NULL},
    {"delcoremotion draw-boxes=true settle-frames=1", VIDEO(NV12), NULL},
    {"delcorewarp camera=\"<120,120,76,44>\" distortion=\"<-0.3,0.1,0,0>\"", VIDEO(NV12), NULL},
    {"delcorewarp zoom=1.3", VIDEO(RGBx), NULL},
    {"delcoreoverlay polygons=\"<<0.1,0.1, 1.2,0.5, 0.2,0.9, 0.4,0.5>>\" mask-mode=pixelate",
     VIDEO(NV12), NULL},
    {"delcoreoverlay masks=\"<<9,7,60,41>>\" mask-mode=pixelate", VIDEO(NV12), NULL},
    {"delcorefir kernel=\"<0.1,-0.2,0.7,0.3,-0.15>\"", AUDIO(F32LE), NULL},
    {"delcorebiquad type=high-pass frequency=80 sections=2", AUDIO(S16LE), NULL},
    {"delcorebiquad type=notch frequency=50 q=20", AUDIO(F32LE), NULL},
};

static gsize input_size(const char *description)
{
    g_autoptr(GstCaps) caps = gst_caps_from_string(description);
    GstVideoInfo info;

    if (!g_str_has_prefix(description, "video/x-raw"))
        return OTHER_BYTES;
    g_assert_true(gst_video_info_from_caps(&info, caps));
    return info.size;
}

static void print_digest(gsize index, const char *backend)
{
    g_autofree char *element = g_strdup_printf("%s backend=%s", cases[index].element, backend);
    g_autoptr(GstHarness) harness =
        test_harness_new(element, cases[index].input, cases[index].output);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GRand) rand = g_rand_new_with_seed(index);
    const gsize size = input_size(cases[index].input);

    for (gint n = 0; n < N_BUFFERS; n++) {
        guint8 *noise = g_malloc(size);
        GstMapInfo map;

        for (gsize i = 0; i < size; i++)
            noise[i] = (guint8)g_rand_int(rand);
        g_assert_cmpint(gst_harness_push(harness, gst_buffer_new_wrapped(noise, size)), ==,
                        GST_FLOW_OK);

        g_autoptr(GstBuffer) output = gst_harness_pull(harness);

        g_assert_true(gst_buffer_map(output, &map, GST_MAP_READ));
        g_checksum_update(digest, map.data, (gssize)map.size);
        gst_buffer_unmap(output, &map);
    }
    printf("%s %s, from %s\n", g_checksum_get_string(digest), element, cases[index].input);
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        for (gint backend = 0; backend < TEST_N_BACKENDS; backend++)
            print_digest(i, test_backend_name(backend));
    return 0;
}
