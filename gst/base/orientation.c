#include "gst/base/orientation.h"

static const char *const names[] = {
    [DELCORE_DIRECTION_IDENTITY] = "rotate-0",
    [DELCORE_DIRECTION_90R] = "rotate-90",
    [DELCORE_DIRECTION_180] = "rotate-180",
    [DELCORE_DIRECTION_90L] = "rotate-270",
    [DELCORE_DIRECTION_HORIZONTAL] = "flip-rotate-0",
    [DELCORE_DIRECTION_VERTICAL] = "flip-rotate-180",
    [DELCORE_DIRECTION_UL_LR] = "flip-rotate-270",
    [DELCORE_DIRECTION_UR_LL] = "flip-rotate-90",
};

/* NULL unless @event is a list of tags with an orientation. */
static const char *peek_name(GstEvent *event, GstTagList **tags)
{
    const char *name = NULL;

    if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
        gst_event_parse_tag(event, tags);
        gst_tag_list_peek_string_index(*tags, GST_TAG_IMAGE_ORIENTATION, 0, &name);
    }
    return name;
}

gboolean gst_delcore_orientation_follow(GstDelcoreOrientation *orientation, GstEvent *event)
{
    GstTagList *tags = NULL;
    const char *name = peek_name(event, &tags);

    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
        *orientation = (GstDelcoreOrientation){0};
        return TRUE;
    }
    if (!name)
        return FALSE;

    const gboolean is_from_stream = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM;

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(name, names[i]) && (is_from_stream || !orientation->is_from_stream))
            *orientation = (GstDelcoreOrientation){(DelcoreDirection)i, is_from_stream};
    return TRUE;
}

GstEvent *gst_delcore_orientation_settle(GstEvent *event)
{
    GstTagList *tags = NULL;

    if (!peek_name(event, &tags))
        return event;
    tags = gst_tag_list_copy(tags);
    gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION,
                     names[DELCORE_DIRECTION_IDENTITY], NULL);
    gst_event_unref(event);
    return gst_event_new_tag(tags);
}
