/* Buffer pools on the device's memory, and the answers to allocation queries. */
#pragma once

#include "gst/base/media.h"

/* Throughout, @allocator is a GstDelcoreAllocator, or NULL for system memory. */

/* The alignment, padding and flags that all of an answer's entries ask for. @answer may be NULL. */
GstAllocationParams gst_delcore_pool_gather_params(GstQuery *answer);

/* A configured pool without a maximum, so that holding its buffers never stalls anyone. @params may
 * be NULL. */
GstBufferPool *gst_delcore_pool_new(GstAllocator *allocator, const GstAllocationParams *params,
                                    GstCaps *caps, gsize size, guint min_buffers);

/* Offers upstream a pool, the allocator and GstVideoMeta; the first two only if their memory is
 * what the caps say. @params may be NULL. */
gboolean gst_delcore_pool_propose(GstAllocator *allocator, const GstAllocationParams *params,
                                  GstQuery *query);

/* Puts the pool, configured, and the allocator to use first in downstream's answer. They are
 * downstream's own if it has any that suit, and @may_borrow. */
gboolean gst_delcore_pool_decide(GstAllocator *allocator, gboolean may_borrow, GstQuery *query);

/* If contiguous memory or descriptors have run short, has every pool of pictures free its idle
 * buffers but one. Call it between frames, with no lock held. */
void gst_delcore_pools_give_back(void);
