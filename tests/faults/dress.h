/* The ways in which other elements lay frames out, for Script.dress. Padding is poisoned. */
#pragma once

#include <gst/video/video.h>

/* Strides are multiples of 256 and heights of 16, with a video meta: as from a decoder. */
GstBuffer *dress_padded(GstBuffer *buffer, const GstVideoInfo *layout);
/* The same in a descriptor. */
GstBuffer *dress_padded_in_descriptor(GstBuffer *buffer, const GstVideoInfo *layout);
/* A descriptor for each plane, each with an offset. */
GstBuffer *dress_in_planes(GstBuffer *buffer, const GstVideoInfo *layout);
/* The middle of a larger frame, with a crop meta. Regions count from that frame's corner. */
GstBuffer *dress_cropped(GstBuffer *buffer, const GstVideoInfo *layout);
/* The last row comes first, and strides are negative. */
GstBuffer *dress_bottom_up(GstBuffer *buffer, const GstVideoInfo *layout);
/* The memory is poison; the video meta's own map hands out a copy of the pixels. */
GstBuffer *dress_with_own_map(GstBuffer *buffer, const GstVideoInfo *layout);

/* These keep the default layout, and so suit Bayer and audio too. */
GstBuffer *dress_in_plain_memory(GstBuffer *buffer, const GstVideoInfo *layout);
GstBuffer *dress_in_descriptor(GstBuffer *buffer, const GstVideoInfo *layout);
GstBuffer *dress_with_offset(GstBuffer *buffer, const GstVideoInfo *layout);
/* At an offset that SDMA cannot start from. */
GstBuffer *dress_misaligned(GstBuffer *buffer, const GstVideoInfo *layout);
/* At an odd address, in plain memory and in a descriptor by turns. */
GstBuffer *dress_at_odd_address(GstBuffer *buffer, const GstVideoInfo *layout);
/* In a descriptor that the CPU can map and the device cannot import. */
GstBuffer *dress_unimportable(GstBuffer *buffer, const GstVideoInfo *layout);
/* Cut into two memories in the middle of a row. */
GstBuffer *dress_in_halves(GstBuffer *buffer, const GstVideoInfo *layout);
