/* Video is opaque if its caps have a feature that no element here knows, such as memory:GLMemory.
 * Its frames are never read, but an element with nothing to do may pass them on. */
#pragma once

#include <gst/gst.h>

/* Takes @template, and appends its @plain caps with any features. Formats and limits stay, since
 * "any" includes system memory. */
GstCaps *gst_delcore_template_add_opaque(GstCaps *template, const GstCaps *plain);

/* The caps of @pad's template without that addition. */
GstCaps *gst_delcore_pad_get_readable_caps(GstPad *pad);

/* Those of @caps that @pad's template takes only as opaque. */
GstCaps *gst_delcore_pad_pick_opaque(GstPad *pad, const GstCaps *caps);

/* Whether each structure of @caps is raw video with features that @pad's element cannot read. */
gboolean gst_delcore_pad_finds_opaque(GstPad *pad, const GstCaps *caps);
