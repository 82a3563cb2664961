/* The scenes of the recorder's and the detections' cases. */
#include "tests/bench/bench.h"

#include <string.h>

#define FRAME_WIDTH 1920
#define WALKER_WIDTH 120
#define WALKER_ROWS 300
#define N_DETECTIONS 10

static guint64 get_frame_number(GstBuffer *buffer)
{
    return GST_BUFFER_PTS(buffer) / GST_BUFFER_DURATION(buffer);
}

/* The clock follows the frames and not the machine, so that every run renders it as often. */
static GstPadProbeReturn walk_and_tick(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                       gpointer overlay)
{
    GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    const gsize corner = 780 * FRAME_WIDTH + 400 + get_frame_number(buffer) % BENCH_RING * 300;
    GstMapInfo map;

    gst_buffer_map(buffer, &map, GST_MAP_WRITE);
    for (gsize y = 0; y < WALKER_ROWS; y++)
        memset(map.data + corner + y * FRAME_WIDTH, 235, WALKER_WIDTH);
    gst_buffer_unmap(buffer, &map);
    if (GST_BUFFER_PTS(buffer) % GST_SECOND == 0) {
        g_autofree char *text = g_strdup_printf("Gate 2030-06-15 12:34:%02u",
                                                (guint)(GST_BUFFER_PTS(buffer) / GST_SECOND % 60));

        g_object_set(overlay, "text", text, NULL);
    }
    return GST_PAD_PROBE_OK;
}

void bench_arrange_recorder(GstElement *element)
{
    g_autoptr(GstElement) overlay = gst_bin_get_by_name(GST_BIN(element), "overlay");

    gst_pad_add_probe(element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, walk_and_tick, overlay,
                      NULL);
}

static GstPadProbeReturn detect(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                G_GNUC_UNUSED gpointer data)
{
    GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    const guint step = (guint)(get_frame_number(buffer) % 50);

    for (guint i = 0; i < N_DETECTIONS; i++)
        gst_video_region_of_interest_meta_add_param(
            gst_buffer_add_video_region_of_interest_meta(buffer, i % 2 ? "person" : "car",
                                                         170 * i + 3 * step, 100 + 60 * i + step,
                                                         WALKER_WIDTH, WALKER_ROWS),
            gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, 0.5 + 0.04 * i, NULL));
    return GST_PAD_PROBE_OK;
}

void bench_arrange_detections(GstElement *element)
{
    gst_pad_add_probe(element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, detect, NULL, NULL);
}
