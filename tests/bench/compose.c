/* The scenes of the compositor's and the overlay's cases. */
#include "tests/bench/bench.h"

#define CAPTION_WIDTH 960
#define CAPTION_HEIGHT 120

void bench_arrange_mosaic(GstElement *element)
{
    gint index = 0;

    for (const GList *pad = element->sinkpads; pad; pad = pad->next, index++)
        g_object_set(pad->data, "xpos", index % 2 * 960, "ypos", index / 2 * 540, "width", 960,
                     "height", 540, NULL);
}

void bench_arrange_fade(GstElement *element)
{
    g_object_set(element->sinkpads->next->data, "alpha", 0.5, NULL);
}

/* Premultiplied like text: a third each of clear, translucent and solid pixels. */
static GstVideoOverlayComposition *new_caption(void)
{
    static const guint32 shades[] = {0, 0x80404040, 0xFFFFFFFF};
    guint32 *pixels = g_new(guint32, CAPTION_WIDTH * CAPTION_HEIGHT);
    g_autoptr(GstBuffer) buffer =
        gst_buffer_new_wrapped(pixels, sizeof *pixels * CAPTION_WIDTH * CAPTION_HEIGHT);

    for (gint i = 0; i < CAPTION_WIDTH * CAPTION_HEIGHT; i++)
        pixels[i] = shades[i / 5 % 3];
    gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, CAPTION_WIDTH,
                              CAPTION_HEIGHT);

    g_autoptr(GstVideoOverlayRectangle) rectangle =
        gst_video_overlay_rectangle_new_raw(buffer, 483, 901, CAPTION_WIDTH, CAPTION_HEIGHT,
                                            GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);

    return gst_video_overlay_composition_new(rectangle);
}

static GstVideoOverlayComposition *draw(G_GNUC_UNUSED GstElement *element,
                                        G_GNUC_UNUSED GstSample *sample, gpointer caption)
{
    return gst_video_overlay_composition_ref(caption);
}

static GstPadProbeReturn attach(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer caption)
{
    gst_buffer_add_video_overlay_composition_meta(GST_PAD_PROBE_INFO_BUFFER(info), caption);
    return GST_PAD_PROBE_OK;
}

void bench_arrange_caption(GstElement *element)
{
    GstVideoOverlayComposition *caption = new_caption();

    g_object_set_data_full(G_OBJECT(element), "caption", caption,
                           (GDestroyNotify)gst_mini_object_unref);
    if (g_signal_lookup("draw", G_OBJECT_TYPE(element)))
        g_signal_connect(element, "draw", G_CALLBACK(draw), caption);
    else
        gst_pad_add_probe(element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, attach, caption,
                          NULL);
}
