/* The colour properties that delcorebalance and delcoreconvert share. */
#pragma once

#include <gst/video/colorbalance.h>

/* @offset is that of a DelcoreBalance in the instance. */
void gst_delcore_balance_install_properties(GObjectClass *klass, gsize offset);

/* GstColorBalance, for a class with those properties. */
void gst_delcore_balance_init_interface(GstColorBalanceInterface *interface);
