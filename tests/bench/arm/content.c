/* Frames that are quick to make on an emulated processor, in any format: a still ramp with noise.
 */
#include "tests/bench/bench.h"

#include <string.h>

/* A prime, so that rows differ. */
#define PERIOD 4099

static gsize find_frame_size(const GstCaps *caps)
{
    g_autoptr(GstCaps) known = gst_caps_copy(caps);
    GstStructure *structure = gst_caps_get_structure(known, 0);
    GstVideoInfo info;

    /* GStreamer has no layout for these two, but others take as many bytes. */
    if (gst_structure_has_name(structure, "video/x-bayer"))
        gst_structure_set(structure, "format", G_TYPE_STRING,
                          g_str_has_suffix(gst_structure_get_string(structure, "format"), "le")
                              ? "GRAY16_LE"
                              : "GRAY8",
                          NULL);
    else if (g_str_equal(gst_structure_get_string(structure, "format"), "M420"))
        gst_structure_set(structure, "format", G_TYPE_STRING, "NV12", NULL);
    gst_structure_set_name(structure, "video/x-raw");
    if (!gst_video_info_from_caps(&info, known))
        g_error("no frame size for %s", gst_caps_to_string(caps));
    return info.size;
}

static GstSample *new_sample(GstCaps *caps, guint32 seed)
{
    const gsize size = find_frame_size(caps);
    guint8 *bytes = g_malloc(MAX(size, PERIOD));
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GstBuffer) buffer = gst_buffer_new_wrapped(bytes, size);

    for (gint i = 0; i < PERIOD; i++)
        bytes[i] = (guint8)(32 + ABS(i / 4 % 360 - 180) + g_rand_int_range(rand, 0, 8));
    for (gsize at = PERIOD; at < size; at += PERIOD)
        memcpy(bytes + at, bytes, MIN(PERIOD, size - at));
    GST_BUFFER_DURATION(buffer) = GST_SECOND / 25;
    return gst_sample_new(buffer, caps, NULL, NULL);
}

GstSample *const *bench_get_content(const char *caps)
{
    static GstSample *samples[BENCH_RING];
    g_autoptr(GstCaps) timed = gst_caps_from_string(caps);

    gst_caps_set_simple(timed, "framerate", GST_TYPE_FRACTION, 25, 1, NULL);
    if (samples[0] && gst_caps_is_equal(timed, gst_sample_get_caps(samples[0])))
        return samples;
    for (guint32 i = 0; i < BENCH_RING; i++) {
        g_clear_pointer(&samples[i], gst_sample_unref);
        samples[i] = new_sample(timed, i);
    }
    return samples;
}
