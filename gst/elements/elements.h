/* The types that the plugin registers. */
#pragma once

#include <gst/gst.h>

/* The build writes this list from gst/meson.build. */
#define ELEMENT(name) GType gst_delcore_##name##_get_type(void);
#include "element-list.h"
#undef ELEMENT
