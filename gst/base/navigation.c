#include "gst/base/navigation.h"

gboolean gst_delcore_navigation_get_position(GstEvent *event, gdouble *x, gdouble *y)
{
    const GstStructure *structure = gst_event_get_structure(event);

    return GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION && structure &&
           gst_structure_get_double(structure, "pointer_x", x) &&
           gst_structure_get_double(structure, "pointer_y", y);
}

GstEvent *gst_delcore_navigation_map_back(GstEvent *event, const GstDelcoreGeometry *geometry)
{
    const DelcoreConvertSettings *settings = &geometry->settings;
    const DelcoreDirection direction = settings->direction;
    const gboolean both =
        direction == DELCORE_DIRECTION_180 || direction == DELCORE_DIRECTION_UR_LL;
    const DelcoreRect picture =
        settings->picture.width > 0 && settings->picture.height > 0
            ? settings->picture
            : (DelcoreRect){0, 0, geometry->output.width, geometry->output.height};
    gdouble x, y;

    if (!gst_delcore_navigation_get_position(event, &x, &y))
        return event;

    /* From here on, in shares of the picture's sides. */
    const gdouble across = (x - picture.x) / picture.width, down = (y - picture.y) / picture.height;

    x = delcore_direction_is_transposed(direction) ? down : across;
    y = delcore_direction_is_transposed(direction) ? across : down;
    if (both || direction == DELCORE_DIRECTION_90L || direction == DELCORE_DIRECTION_HORIZONTAL)
        x = 1 - x;
    if (both || direction == DELCORE_DIRECTION_90R || direction == DELCORE_DIRECTION_VERTICAL)
        y = 1 - y;
    x = settings->left + x * ((gdouble)geometry->input.width - settings->left - settings->right);
    y = settings->top + y * ((gdouble)geometry->input.height - settings->top - settings->bottom);
    event = gst_event_make_writable(event);
    gst_structure_set(gst_event_writable_structure(event), "pointer_x", G_TYPE_DOUBLE, x,
                      "pointer_y", G_TYPE_DOUBLE, y, NULL);
    return event;
}
