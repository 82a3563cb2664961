/* What the plugin shows of itself, without what its base classes add. */
#pragma once

#include <gst/gst.h>

/* Its element factories, loaded and by name. */
GPtrArray *listing_get_factories(void);

/* The GParamSpecs that the plugin gives @type, by name. */
GPtrArray *listing_get_properties(GType type);

/* The class that @factory makes; it is never freed. */
GstElementClass *listing_get_class(GstElementFactory *factory);
