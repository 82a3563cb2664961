#include "gst/base/allocator.h"
#include "gst/base/engine.h"
#include "gst/elements/elements.h"
#include "gst/tracer/tracer.h"

#include <gst/gst.h>

static const struct {
    const char *name;
    GType (*get_type)(void);
} elements[] = {
#define ELEMENT(name) {"delcore" #name, gst_delcore_##name##_get_type},
#include "element-list.h"
#undef ELEMENT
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
