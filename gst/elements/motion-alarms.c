#include "gst/elements/motion-alarms.h"

#include "gst/base/polygons.h"

#include <gst/video/video.h>

#define REGION_TYPE "motion"
#define MESSAGE_NAME "delcore-motion"

typedef struct {
    GstClockTime timestamp, stream_time, running_time;
} Moment;

typedef struct {
    gboolean is_moving; /* a start has been posted, and no stop since */
    guint still_frames;
    /* Of the last frame with motion. */
    Moment moment;
    GArray *regions;
} Zone;

static void zone_clear(gpointer zone)
{
    g_array_unref(((Zone *)zone)->regions);
}

void gst_delcore_alarms_init(GstDelcoreAlarms *alarms, GstBaseTransform *element)
{
    *alarms = (GstDelcoreAlarms){element, .zones = g_array_new(FALSE, FALSE, sizeof(Zone))};
    g_array_set_clear_func(alarms->zones, zone_clear);
}

void gst_delcore_alarms_clear(GstDelcoreAlarms *alarms)
{
    g_clear_pointer(&alarms->polygons, g_array_unref);
    g_array_unref(alarms->zones);
}

static Moment find_moment(const GstDelcoreAlarms *alarms, const GstBuffer *buffer)
{
    const GstSegment *segment = &alarms->element->segment;
    const GstClockTime timestamp = GST_BUFFER_PTS(buffer);

    if (segment->format != GST_FORMAT_TIME)
        return (Moment){timestamp, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE};
    return (Moment){timestamp, gst_segment_to_stream_time(segment, GST_FORMAT_TIME, timestamp),
                    gst_segment_to_running_time(segment, GST_FORMAT_TIME, timestamp)};
}

static GstStructure *describe_event(const char *event, Moment moment)
{
    /* clang-format off */
    return gst_structure_new(MESSAGE_NAME,
        "event", G_TYPE_STRING, event,
        "timestamp", G_TYPE_UINT64, moment.timestamp,
        "stream-time", G_TYPE_UINT64, moment.stream_time,
        "running-time", G_TYPE_UINT64, moment.running_time, NULL);
    /* clang-format on */
}

static void post(const GstDelcoreAlarms *alarms, GstStructure *structure)
{
    gst_element_post_message(GST_ELEMENT(alarms->element),
                             gst_message_new_element(GST_OBJECT(alarms->element), structure));
}

static void append_rect(GValue *list, DelcoreRect rect)
{
    const gint numbers[] = {rect.x, rect.y, rect.width, rect.height};
    GValue entry = G_VALUE_INIT;

    g_value_init(&entry, GST_TYPE_ARRAY);
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        GValue number = G_VALUE_INIT;

        g_value_set_int(g_value_init(&number, G_TYPE_INT), numbers[i]);
        gst_value_array_append_and_take_value(&entry, &number);
    }
    gst_value_array_append_and_take_value(list, &entry);
}

static void set_moving(GstDelcoreAlarms *alarms, guint index, gboolean is_moving)
{
    Zone *zone = &g_array_index(alarms->zones, Zone, index);
    GValue regions = G_VALUE_INIT;

    if (is_moving == zone->is_moving)
        return;
    zone->is_moving = is_moving;

    GstStructure *structure = describe_event(is_moving ? "start" : "stop", zone->moment);

    g_value_init(&regions, GST_TYPE_ARRAY);
    for (guint i = 0; i < zone->regions->len; i++)
        append_rect(&regions, g_array_index(zone->regions, DelcoreRect, i));
    gst_structure_set(structure, "zone", G_TYPE_UINT, index, NULL);
    gst_structure_take_value(structure, "regions", &regions);
    post(alarms, structure);
}

void gst_delcore_alarms_stop(GstDelcoreAlarms *alarms)
{
    for (guint i = 0; i < alarms->zones->len; i++)
        set_moving(alarms, i, FALSE);
    alarms->was_new_scene = FALSE;
}

void gst_delcore_alarms_watch(GstDelcoreAlarms *alarms, GArray *polygons)
{
    const guint count = MAX(polygons->len, 1);

    if (polygons == alarms->polygons)
        return;
    for (guint i = 0; i < alarms->zones->len; i++)
        if (alarms->polygons->len + polygons->len > 0 &&
            !gst_delcore_polygons_match(alarms->polygons, polygons, i))
            set_moving(alarms, i, FALSE);
    g_clear_pointer(&alarms->polygons, g_array_unref);
    alarms->polygons = g_array_ref(polygons);
    while (alarms->zones->len < count) {
        const Zone zone = {.regions = g_array_new(FALSE, FALSE, sizeof(DelcoreRect))};

        g_array_append_val(alarms->zones, zone);
    }
    g_array_set_size(alarms->zones, count);
}

static void mark_region(GstBuffer *buffer, DelcoreRect place, guint zone, gint id)
{
    GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta(
        buffer, REGION_TYPE, place.x, place.y, place.width, place.height);

    meta->id = id;
    gst_video_region_of_interest_meta_add_param(
        meta, gst_structure_new(REGION_TYPE, "zone", G_TYPE_UINT, zone, NULL));
}

void gst_delcore_alarms_report(GstDelcoreAlarms *alarms, const DelcoreOp *op, GstBuffer *buffer,
                               guint stop_frames)
{
    const gboolean is_new_scene = delcore_motion_is_new_scene(op);
    const Moment now = find_moment(alarms, buffer);
    gint id = 0;

    /* A camera that is being turned has a new scene in every frame. */
    if (is_new_scene && !alarms->was_new_scene) {
        gst_delcore_alarms_stop(alarms);
        post(alarms, describe_event("scene-change", now));
    }
    alarms->was_new_scene = is_new_scene;
    for (guint i = 0; i < alarms->zones->len; i++) {
        Zone *zone = &g_array_index(alarms->zones, Zone, i);
        guint count;
        const DelcoreRect *regions = delcore_motion_get_zone_regions(op, i, &count);

        for (guint k = 0; k < count; k++)
            mark_region(buffer, regions[k], i, id++);
        if (count > 0) {
            zone->still_frames = 0;
            zone->moment = now;
            g_array_append_vals(g_array_set_size(zone->regions, 0), regions, count);
            set_moving(alarms, i, TRUE);
        } else if (++zone->still_frames >= stop_frames) {
            set_moving(alarms, i, FALSE);
        }
    }
}
