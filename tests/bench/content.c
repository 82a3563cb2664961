#include "tests/bench/bench.h"

#include <string.h>

#define DEEP_SUFFIX "12le"

static char *describe_source(const char *caps)
{
    const char *folder = g_getenv("DELCORE_TEST_DATA");
    const char *last_step = strstr(caps, "x-bayer")       ? "rgb2bayer"
                            : strstr(caps, "interleaved") ? "interlace field-pattern=2:2"
                                                          : "identity";

    return g_strdup_printf(
        "%s ! videoscale add-borders=false ! videoconvert ! %s",
        folder ? "filesrc name=file ! decodebin"
               : "videotestsrc pattern=zone-plate kx2=20 ky2=20 kt=1 foreground-color=0xffff8020",
        last_step);
}

static GstSample **make_content(const char *caps)
{
    g_autofree char *source = describe_source(caps);
    g_autofree char *description =
        g_strdup_printf("%s ! %s ! appsink name=sink sync=false max-buffers=1", source, caps);
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) pipeline = gst_parse_launch(description, &error);
    GstSample **samples = g_new0(GstSample *, BENCH_RING);

    if (error)
        g_error("%s: %s", description, error->message);

    g_autoptr(GstElement) file = gst_bin_get_by_name(GST_BIN(pipeline), "file");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");

    if (file) {
        g_autofree char *path =
            g_build_filename(g_getenv("DELCORE_TEST_DATA"), "media", "pedestrians.avi", NULL);

        g_object_set(file, "location", path, NULL);
    }
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (guint i = 0; i < BENCH_RING; i++) {
        g_signal_emit_by_name(sink, "try-pull-sample", 60 * GST_SECOND, &samples[i]);
        if (!samples[i])
            g_error("no frames from %s", description);
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return samples;
}

/* GStreamer makes no deep mosaic before 1.24, so this widens one of 8 bits to 12. */
static GstSample **make_deep_mosaics(const char *caps, const char *depth)
{
    g_autofree char *shallow =
        g_strdup_printf("%.*s%s", (int)(depth - caps), caps, depth + strlen(DEEP_SUFFIX));
    GstSample **samples = make_content(shallow);

    for (guint i = 0; i < BENCH_RING; i++) {
        g_autoptr(GstSample) sample = samples[i];
        g_autoptr(GstCaps) deep_caps = gst_caps_copy(gst_sample_get_caps(sample));
        g_autofree char *format =
            g_strconcat(gst_structure_get_string(gst_caps_get_structure(deep_caps, 0), "format"),
                        DEEP_SUFFIX, NULL);
        g_autofree gpointer bytes = NULL;
        gsize n;

        gst_buffer_extract_dup(gst_sample_get_buffer(sample), 0, G_MAXSSIZE, &bytes, &n);

        guint16 *words = g_new(guint16, n);
        g_autoptr(GstBuffer) buffer = gst_buffer_new_wrapped(words, n * sizeof *words);

        for (gsize k = 0; k < n; k++)
            words[k] = GUINT16_TO_LE(((const guint8 *)bytes)[k] * 4095 / 255);
        gst_caps_set_simple(deep_caps, "format", G_TYPE_STRING, format, NULL);
        samples[i] = gst_sample_new(buffer, deep_caps, NULL, NULL);
    }
    return samples;
}

GstSample *const *bench_get_content(const char *caps)
{
    static char *last_caps;
    static GstSample **samples;

    if (g_strcmp0(caps, last_caps) == 0)
        return samples;
    for (guint i = 0; samples && i < BENCH_RING; i++)
        gst_sample_unref(samples[i]);
    g_free(samples);
    g_free(last_caps);
    last_caps = g_strdup(caps);

    const char *depth = strstr(caps, DEEP_SUFFIX);

    samples = depth ? make_deep_mosaics(caps, depth) : make_content(caps);
    return samples;
}
