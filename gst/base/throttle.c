#include "gst/base/throttle.h"

void gst_delcore_throttle_set(GstDelcoreThrottle *throttle, GstClockTime interval,
                              GstClockTime input_interval)
{
    if (throttle->has_kept)
        throttle->due = throttle->due - throttle->interval + interval;
    throttle->interval = interval;
    throttle->input_interval = input_interval;
}

void gst_delcore_throttle_reset(GstDelcoreThrottle *throttle)
{
    throttle->has_kept = FALSE;
}

gboolean gst_delcore_throttle_keeps(GstDelcoreThrottle *throttle, GstClockTime time)
{
    const GstClockTime interval = throttle->interval;
    /* The frame that is nearest to the time takes it, so that a camera's jitter costs none. */
    const GstClockTime slack =
        throttle->input_interval ? throttle->input_interval / 2 : interval / 4;

    if (!GST_CLOCK_TIME_IS_VALID(time) && !throttle->input_interval)
        return TRUE;
    if (!GST_CLOCK_TIME_IS_VALID(time))
        time = throttle->last_time + throttle->input_interval;

    const gboolean begins = !throttle->has_kept || time + interval < throttle->last_time;

    throttle->last_time = time;
    if (interval > 0 && !begins && time + slack < throttle->due)
        return FALSE;
    /* Counting from when it was due keeps the rate exact. After a pause nothing is made up for. */
    if (begins || interval == 0 || time >= throttle->due + interval)
        throttle->due = time;
    throttle->due += interval;
    throttle->has_kept = TRUE;
    return TRUE;
}
