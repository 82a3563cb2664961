/* Lets a transform that negotiates plain caps take and give them in every form. */
#pragma once

#include "gst/base/transform.h"

/* GstBaseTransform's transform_caps and fixate_caps, around the class's functions for plain caps.
 */
GstCaps *gst_delcore_negotiate_transform_caps(GstBaseTransform *base, GstPadDirection direction,
                                              GstCaps *caps, GstCaps *filter);
GstCaps *gst_delcore_negotiate_fixate_caps(GstBaseTransform *base, GstPadDirection direction,
                                           GstCaps *caps, GstCaps *allowed);

/* GstBaseTransform answers upstream's caps @query with what could pass through first. This keeps
 * that from steering upstream to an unusual format, unless downstream takes no other. */
void gst_delcore_negotiate_order_offer(GstDelcoreTransform *self, GstQuery *query);
