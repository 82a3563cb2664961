/* Lets a transform that negotiates plain caps take and give them in every form. */
#pragma once

#include "gst/base/transform.h"

/* Wraps the transform_caps and fixate_caps that @klass has ended up with. Repeats do nothing. */
void gst_delcore_negotiate_all_forms(GstDelcoreTransformClass *klass);
