/* Video is opaque if its caps have a feature that no element here knows, such as memory:GLMemory.
 * Its frames are never read, but an element with nothing to do may pass them on. */
#pragma once

#include <gst/gst.h>

/* An always-pad's template of the caps @readable and then, unless it is NULL, of @passable with any
 * features. Their formats and limits stay, since "any" includes system memory. */
GstPadTemplate *gst_delcore_template_new(const char *name, GstPadDirection direction,
                                         GstCaps *readable, const GstCaps *passable);

/* The caps of @pad's template without the passable ones. */
GstCaps *gst_delcore_pad_get_readable_caps(GstPad *pad);

/* Those of @caps that @pad's template, which must be such a one, takes only as opaque. */
GstCaps *gst_delcore_pad_pick_opaque(GstPad *pad, const GstCaps *caps);

/* Whether each structure of @caps is raw video with features that @pad's element cannot read. */
gboolean gst_delcore_pad_finds_opaque(GstPad *pad, const GstCaps *caps);
