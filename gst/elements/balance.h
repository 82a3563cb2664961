/* The colour properties that delcorebalance and delcoreconvert share. */
#pragma once

#include <gst/gst.h>

/* @offset is that of a DelcoreBalance in the instance. */
void gst_delcore_balance_install_properties(GObjectClass *klass, gsize offset);
