#pragma once

#include <gst/gst.h>

G_DECLARE_FINAL_TYPE(GstDelcoreLinkMon, gst_delcore_link_mon, GST, DELCORE_LINK_MON, GstElement)
