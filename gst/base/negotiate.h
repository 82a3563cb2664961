/* Lets a transform that negotiates plain caps take and give them in every form. */
#pragma once

#include "gst/base/transform.h"

/* GstBaseTransform's transform_caps and fixate_caps, around the class's functions for plain caps.
 */
GstCaps *gst_delcore_negotiate_transform_caps(GstBaseTransform *base, GstPadDirection direction,
                                              GstCaps *caps, GstCaps *filter);
GstCaps *gst_delcore_negotiate_fixate_caps(GstBaseTransform *base, GstPadDirection direction,
                                           GstCaps *caps, GstCaps *allowed);

/* What could pass through comes first, but an unusual format only if downstream takes no other.
 * GstBaseTransform's own answer spends most of its time on the templates, which this has applied.
 */
void gst_delcore_negotiate_answer_caps(GstDelcoreTransform *self, GstPadDirection direction,
                                       GstQuery *query);
