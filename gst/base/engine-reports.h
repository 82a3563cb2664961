/* What the engine tells its user: errors and warnings with their remedies, and why frames are
 * copied. */
#pragma once

#include "gst/base/engine.h"

/* Takes @warning, which may be NULL. */
void gst_delcore_engine_post_warning(const GstDelcoreEngine *engine, GError *warning,
                                     const char *consequence);

/* Why @frame is copied, and what would avoid that. */
const char *gst_delcore_engine_explain_obstacle(const GstDelcoreEngine *engine,
                                                const GstDelcoreFrame *frame, gboolean is_input);

/* The stream's observer: it passes each event on to the debug log and the tracer. */
void gst_delcore_engine_observe(const DelcoreEvent *event, gpointer engine);
/* The same for a copy that the engine has just made, and that the stream has not counted. */
void gst_delcore_engine_count_copy(GstDelcoreEngine *engine, const char *reason, gsize size,
                                   gint64 start_ns);

static inline gint64 gst_delcore_now_ns(void)
{
    return g_get_monotonic_time() * (gint64)GST_USECOND;
}
