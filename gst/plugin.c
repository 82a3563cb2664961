#include "gst/base/allocator.h"
#include "gst/base/engine.h"
#include "gst/elements/elements.h"
#include "gst/tracer/tracer.h"

#include <gst/gst.h>

static const struct {
    const char *name;
    GType (*get_type)(void);
} elements[] = {
    {"delcorebalance", gst_delcore_balance_get_type},
    {"delcorebiquad", gst_delcore_biquad_get_type},
    {"delcoreblur", gst_delcore_blur_get_type},
#if GST_CHECK_VERSION(1, 16, 0)
    {"delcorecompositor", gst_delcore_compositor_get_type},
#endif
    {"delcoreconvert", gst_delcore_convert_get_type},
    {"delcoreconvolve", gst_delcore_convolve_get_type},
    {"delcoredebayer", gst_delcore_debayer_get_type},
    {"delcoredeinterlace", gst_delcore_deinterlace_get_type},
    {"delcoredenoise", gst_delcore_denoise_get_type},
    {"delcoreedge", gst_delcore_edge_get_type},
    {"delcorefir", gst_delcore_fir_get_type},
    {"delcorekernel", gst_delcore_kernel_get_type},
    {"delcorelinkmon", gst_delcore_link_mon_get_type},
    {"delcoremedian", gst_delcore_median_get_type},
    {"delcoremotion", gst_delcore_motion_get_type},
    {"delcoremultiscale", gst_delcore_multiscale_get_type},
    {"delcoreoverlay", gst_delcore_overlay_get_type},
    {"delcoretensor", gst_delcore_tensor_get_type},
    {"delcorewarp", gst_delcore_warp_get_type},
    {NULL, NULL},
};

static gboolean plugin_init(GstPlugin *plugin)
{
    GST_DEBUG_CATEGORY_INIT(gst_delcore_debug, "delcore", 0, "DELcore elements");
    GST_DEBUG_CATEGORY_INIT(gst_delcore_memory_debug, "delcorememory", 0,
                            "DELcore pools, allocations and imports");
    for (gsize i = 0; elements[i].name; i++)
        if (!gst_element_register(plugin, elements[i].name, GST_RANK_NONE, elements[i].get_type()))
            return FALSE;
    return gst_delcore_tracer_register(plugin);
}

#define PACKAGE "gst-delcore"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, delcore,
                  "Video and audio filters on the DELcore-30M DSP, its emulator or the CPU",
                  plugin_init, DELCORE_VERSION, "LGPL", PACKAGE, "Unknown package origin")
