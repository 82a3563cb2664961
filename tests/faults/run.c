#include "tests/faults/run.h"

#include "gst/base/flushing.h"

/* Far more than a loaded machine needs. Jobs get longer still, unless a test says otherwise. */
#define PATIENCE_US (5 * G_TIME_SPAN_MINUTE)
#define JOB_TIMEOUT "timeout=100000000000"

static void digest_samples(GChecksum *sum, GstBuffer *buffer, const GstCaps *caps)
{
    GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
    GstVideoInfo layout;
    GstMapInfo map;

    g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_READ));
    if (!layout_from_caps(&layout, caps)) {
        g_checksum_update(sum, map.data, (gssize)map.size);
        gst_buffer_unmap(buffer, &map);
        return;
    }
    if (meta)
        g_assert_true((gint)meta->width == layout.width && (gint)meta->height == layout.height &&
                      meta->format == GST_VIDEO_INFO_FORMAT(&layout));
    else
        g_assert_cmpuint(map.size, ==, layout.size);
    g_checksum_update(sum, (const guchar *)&layout.width, sizeof layout.width);
    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&layout); plane++) {
        gpointer data = map.data + layout.offset[plane];
        gint stride = layout.stride[plane], row_bytes, rows;
        GstMapInfo plane_map;

        if (meta)
            g_assert_true(
                gst_video_meta_map(meta, plane, &plane_map, &data, &stride, GST_MAP_READ));
        layout_measure_plane(&layout, plane, &row_bytes, &rows);
        for (gssize y = 0; y < rows; y++)
            g_checksum_update(sum, (const guchar *)data + y * stride, row_bytes);
        if (meta)
            gst_video_meta_unmap(meta, plane, &plane_map);
    }
    gst_buffer_unmap(buffer, &map);
}

guint64 digest_buffer(GstBuffer *buffer, const GstCaps *caps)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    const GstVideoRegionOfInterestMeta *region;
    guint64 digest[2];
    gsize length = sizeof digest;
    gpointer state = NULL;

    digest_samples(sum, buffer, caps);
    while ((region = (gpointer)gst_buffer_iterate_meta_filtered(
                buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
        const guint place[] = {region->x, region->y, region->w, region->h};

        g_checksum_update(sum, (const guchar *)place, sizeof place);
    }
    g_checksum_get_digest(sum, (guint8 *)digest, &length);
    return digest[0];
}

static void clear_record(gpointer data)
{
    Record *record = data;

    gst_caps_unref(record->caps);
    gst_buffer_replace(&record->buffer, NULL);
}

static GArray *new_records(void)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(Record));

    g_array_set_clear_func(records, clear_record);
    return records;
}

/* The pool will hand it out again, and what the subject then leaves unwritten shows. */
static void overwrite(GstBuffer *buffer, guint8 poison)
{
    GstMapInfo map;

    if (!buffer->pool || !gst_buffer_map(buffer, &map, GST_MAP_READ))
        return;
    memset(map.data, poison, map.size);
    gst_buffer_unmap(buffer, &map);
}

static GstPadProbeReturn take_buffer(GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    Sink *sink = data;
    Run *run = sink->run;
    GstBuffer *buffer = info->data;
    GstCaps *caps = gst_pad_get_current_caps(pad);
    const Record record = {gst_buffer_get_size(buffer) ? digest_buffer(buffer, caps) : 0,
                           GST_BUFFER_PTS(buffer), gst_buffer_get_size(buffer), caps,
                           run->scene.holds ? gst_buffer_ref(buffer) : NULL};

    if (run->scene.poison)
        overwrite(buffer, run->scene.poison);
    g_mutex_lock(&run->lock);
    g_array_append_val(sink->records, record);
    g_cond_broadcast(&run->changed);
    while (run->scene.max_ahead && sink->records->len >= run->scene.max_ahead &&
           !run->is_interrupted)
        g_cond_wait(&run->changed, &run->lock);
    g_mutex_unlock(&run->lock);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn take_event(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    const GstEventType type = GST_EVENT_TYPE(info->data);
    Sink *sink = data;
    Run *run = sink->run;

    g_mutex_lock(&run->lock);
    if (type == GST_EVENT_FLUSH_STOP || (type == GST_EVENT_FLUSH_START && run->scene.max_buffers))
        g_array_set_size(sink->records, 0);
    if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_EOS)
        sink->has_ended = type == GST_EVENT_EOS;
    g_cond_broadcast(&run->changed);
    g_mutex_unlock(&run->lock);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn answer_query(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                      gpointer data)
{
    const Scene *scene = &((Sink *)data)->run->scene;
    GstQuery *query = info->data;
    GstVideoInfo layout;
    GstCaps *caps;

    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    gst_query_parse_allocation(query, &caps, NULL);
    if (scene->takes_metas) {
        gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
        gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    }
    if (scene->params)
        gst_query_add_allocation_param(query, NULL, scene->params);
    if ((scene->min_buffers || scene->max_buffers) && layout_from_caps(&layout, caps)) {
        GstBufferPool *pool = scene->max_buffers ? gst_video_buffer_pool_new() : NULL;

        gst_query_add_allocation_pool(query, pool, layout.size, scene->min_buffers,
                                      scene->max_buffers);
        g_clear_object(&pool);
    }
    return GST_PAD_PROBE_HANDLED;
}

/* As a real sink does. GstBaseTransform cannot stop while it waits for a buffer of the pool. */
static void let_go_if_stopped(Run *run, GstMessage *change)
{
    const char *name = GST_MESSAGE_SRC_NAME(change);
    GstState state;

    gst_message_parse_state_changed(change, NULL, &state, NULL);
    if (run->scene.max_buffers && state == GST_STATE_READY && g_str_has_prefix(name, "sink"))
        g_array_set_size(run->sinks[name[strlen("sink")] - '0'].records, 0);
}

static GstBusSyncReply take_message(G_GNUC_UNUSED GstBus *bus, GstMessage *message, gpointer data)
{
    Run *run = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *details = NULL;

    g_mutex_lock(&run->lock);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
        gst_message_parse_warning(message, &error, NULL);
        g_ptr_array_add(run->warnings, g_strdup(error->message));
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR && !run->error) {
        gst_message_parse_error(message, &error, &details);
        /* GStreamer's own errors have their cause only in the details. */
        run->error = g_strconcat(error->message, " ",
                                 source_is_one(GST_ELEMENT(message->src)) ? details : "", NULL);
        g_cond_broadcast(&run->changed);
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_STATE_CHANGED) {
        let_go_if_stopped(run, message);
    }
    g_mutex_unlock(&run->lock);
    gst_message_unref(message);
    return GST_BUS_DROP;
}

static gboolean expand_word(const GMatchInfo *match, GString *line, gpointer data)
{
    Run *run = data;
    const Subject *subject = run->which.subject;
    const char *properties = run->scene.properties ? run->scene.properties : "";
    g_autofree char *word = g_match_info_fetch(match, 0);
    g_autofree char *description = subject_describe(subject);

    if (g_str_equal(word, "SOURCE")) {
        g_string_append(line, SOURCE_FACTORY);
    } else if (g_str_equal(word, "SINK")) {
        g_string_append_printf(line, "fakesink name=sink%u enable-last-sample=false",
                               run->n_sinks++);
    } else {
        g_string_append_printf(line, "%s name=subject%u %s %s", description, run->n_subjects++,
                               properties, strstr(properties, "timeout=") ? "" : JOB_TIMEOUT);
        if (!strstr(properties, "backend="))
            g_string_append_printf(line, " backend=%s", run->which.backend);
        if (subject->output)
            g_string_append_printf(line, " ! video/x-raw,%s", subject->output);
    }
    return FALSE;
}

static char *expand(Run *run, const char *graph)
{
    g_autoptr(GRegex) words = g_regex_new("SOURCE|SUBJECT|SINK", 0, 0, NULL);

    return g_regex_replace_eval(words, graph, -1, 0, 0, expand_word, run, NULL);
}

static void equip(const GValue *item, gpointer data)
{
    GstElement *element = g_value_get_object(item);
    const char *name = GST_OBJECT_NAME(element);
    Run *run = data;

    if (source_is_one(element)) {
        source_set_script(element, run->which.subject->traits, &run->scene.script);
    } else if (g_str_has_prefix(name, "sink")) {
        Sink *sink = &run->sinks[name[strlen("sink")] - '0'];
        GstPad *pad = element->sinkpads->data;

        gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, take_buffer, sink, NULL);
        gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
                          take_event, sink, NULL);
        gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_query, sink, NULL);
    } else if (g_str_equal(G_OBJECT_TYPE_NAME(element), "GstCapsFilter") ||
               g_str_equal(G_OBJECT_TYPE_NAME(element), "GstTee")) {
        /* These, too, turn an event that meets a stop into an error, which is no fault of ours. */
        gst_delcore_pad_report_flushing(element->sinkpads->data);
    }
}

static void equip_all(Run *run, GstElement *bin)
{
    GstIterator *elements = gst_bin_iterate_elements(GST_BIN(bin));

    gst_iterator_foreach(elements, equip, run);
    gst_iterator_free(elements);
}

static void add_second_inputs(Run *run)
{
    for (guint i = 0; i < run->n_subjects; i++) {
        g_autofree char *name = g_strdup_printf("subject%u", i);
        g_autoptr(GstElement) subject = gst_bin_get_by_name(GST_BIN(run->pipeline), name);
        GstElement *source = gst_element_factory_make(SOURCE_FACTORY, NULL);

        gst_bin_add(GST_BIN(run->pipeline), source);
        g_assert_true(gst_element_link(source, subject));
    }
}

/* A sink that took buffers would block the only thread at a pause, and starve the other sink. */
static GstPadProbeReturn drop(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                              G_GNUC_UNUSED gpointer data)
{
    return GST_PAD_PROBE_DROP;
}

static void add_second_outputs(Run *run)
{
    g_autoptr(GstCaps) caps = gst_caps_from_string("video/x-raw,format=RGB,width=24,height=18");

    for (guint i = 0; i < run->n_subjects; i++) {
        g_autofree char *name = g_strdup_printf("subject%u", i);
        g_autoptr(GstElement) subject = gst_bin_get_by_name(GST_BIN(run->pipeline), name);
        GstElement *sink = gst_element_factory_make("fakesink", NULL);

        g_object_set(sink, "async", FALSE, "enable-last-sample", FALSE, NULL);
        gst_pad_add_probe(sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, drop, NULL, NULL);
        gst_bin_add(GST_BIN(run->pipeline), sink);
        g_assert_true(gst_element_link_filtered(subject, sink, caps));
    }
}

Run *run_new(Case which, const Scene *scene)
{
    static gsize is_registered;
    Run *run = g_new(Run, 1);
    g_autoptr(GError) error = NULL;

    if (g_once_init_enter(&is_registered)) {
        source_register();
        g_once_init_leave(&is_registered, TRUE);
    }
    *run = (Run){which, *scene, .warnings = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&run->lock);
    g_cond_init(&run->changed);
    for (guint i = 0; i < MAX_SINKS; i++)
        run->sinks[i] = (Sink){run, new_records(), FALSE};

    g_autofree char *line = expand(run, scene->graph ? scene->graph : "SOURCE ! SUBJECT ! SINK");

    run->pipeline = gst_object_ref_sink(gst_parse_launch(line, &error));
    g_assert_no_error(error);
    run->subject = gst_bin_get_by_name(GST_BIN(run->pipeline), "subject0");
    if (which.subject->traits & MIXES)
        add_second_inputs(run);
    if (which.subject->traits & FORKS)
        add_second_outputs(run);
    equip_all(run, run->pipeline);
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(run->pipeline), take_message, run, NULL);
    return run;
}

static void interrupt(Run *run, gboolean is_interrupted)
{
    g_mutex_lock(&run->lock);
    run->is_interrupted = is_interrupted;
    g_cond_broadcast(&run->changed);
    g_mutex_unlock(&run->lock);
}

void run_free(Run *run)
{
    run_set_state(run, GST_STATE_NULL);
    g_clear_object(&run->subject);
    /* A thread of GStreamer's may hold it a moment longer, and with it descriptors. */
    while (GST_OBJECT_REFCOUNT_VALUE(run->pipeline) > 1)
        g_usleep(100);
    gst_object_unref(run->pipeline);
    for (guint i = 0; i < MAX_SINKS; i++)
        g_array_unref(run->sinks[i].records);
    g_ptr_array_unref(run->warnings);
    g_free(run->error);
    g_cond_clear(&run->changed);
    g_mutex_clear(&run->lock);
    g_free(run);
}

void run_add_branch(Run *run, const char *tee, const char *graph)
{
    g_autoptr(GstElement) fork = gst_bin_get_by_name(GST_BIN(run->pipeline), tee);

    g_mutex_lock(&run->lock);

    g_autofree char *line = expand(run, graph);

    g_mutex_unlock(&run->lock);

    GstElement *branch = gst_parse_bin_from_description(line, TRUE, NULL);

    equip_all(run, branch);
    gst_bin_add(GST_BIN(run->pipeline), branch);
    gst_element_sync_state_with_parent(branch);
    g_assert_true(gst_element_link(fork, branch));
}

void run_set_state(Run *run, GstState state)
{
    interrupt(run, TRUE);
    /* Any pipeline hangs if it is paused between a preroll and its own step on to PLAYING. */
    if (state == GST_STATE_PAUSED)
        gst_element_get_state(run->pipeline, NULL, NULL, PATIENCE_US * GST_USECOND);
    gst_element_set_state(run->pipeline, state);
    interrupt(run, FALSE);
    if (state != GST_STATE_NULL)
        return;
    g_mutex_lock(&run->lock);
    for (guint i = 0; i < run->n_sinks; i++) {
        g_array_set_size(run->sinks[i].records, 0);
        run->sinks[i].has_ended = FALSE;
    }
    g_clear_pointer(&run->error, g_free);
    g_mutex_unlock(&run->lock);
}

void run_seek(Run *run, guint frame)
{
    interrupt(run, TRUE);
    g_assert_true(gst_element_seek_simple(run->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                          (gint64)(frame * FRAME_DURATION)));
    interrupt(run, FALSE);
}

void run_set(Run *run, const char *element, const char *setting)
{
    g_autoptr(GstElement) found = gst_bin_get_by_name(GST_BIN(run->pipeline), element);
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    g_autoptr(GObject) owner = NULL;
    GParamSpec *property = NULL;

    /* As in gst-launch, "sink_0::alpha" is a pad's. */
    if (strstr(parts[0], "::"))
        g_assert_true(gst_child_proxy_lookup(GST_CHILD_PROXY(found), parts[0], &owner, &property));
    test_set_property(owner ? (gpointer)owner : found, owner ? property->name : parts[0], parts[1]);
}

static gboolean has_enough(const Run *run, guint count)
{
    for (guint i = 0; i < run->n_sinks; i++)
        if (!run->sinks[i].has_ended && run->sinks[i].records->len < count)
            return FALSE;
    return TRUE;
}

gboolean run_wait(Run *run, guint count)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

    while (!run->error && !has_enough(run, count))
        if (!g_cond_wait_until(&run->changed, &run->lock, g_get_monotonic_time() + PATIENCE_US))
            g_error("%s hangs after %u frames, in state %s", run->which.subject->element,
                    run->sinks[0].records->len,
                    gst_element_state_get_name(GST_STATE(run->pipeline)));
    return !run->error;
}

Run *run_try(Case which, const Scene *scene)
{
    Run *run = run_new(which, scene);

    run_set_state(run, GST_STATE_PLAYING);
    run_wait(run, TO_THE_END);
    return run;
}

Run *run_play(Case which, const Scene *scene)
{
    Run *run = run_try(which, scene);

    fail_if(run->error, "under \"%s\": %s", g_getenv("DELCORE_EMULATOR"), run->error);
    for (guint i = 0; i < run->n_sinks; i++)
        ck_assert_uint_eq(run->sinks[i].records->len, scene->script.n_frames);
    return run;
}

Run *run_play_reference(Case which, const Script *script, const char *properties)
{
    g_autofree char *all = g_strconcat("n-threads=1 ", properties, NULL);
    Scene scene = {.properties = all, .script = *script, .poison = 0x11};

    scene.script.dress = NULL;
    scene.script.features = NULL;
    scene.script.n_kept = 0;

    Run *run = run_play((Case){which.subject, "cpu", FALSE}, &scene);

    /* Else the table's settings leave it nothing to do, and the tests would prove nothing. */
    if (!properties)
        ck_assert_uint_eq(test_get_stat(run->subject, "frames"), script->n_frames);
    gst_element_set_state(run->pipeline, GST_STATE_NULL);
    return run;
}

GArray *run_take_records(Run *run)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
    GArray *records = run->sinks[0].records;

    run->sinks[0].records = new_records();
    g_cond_broadcast(&run->changed);
    return records;
}

void run_assert_same(const Run *expected, const Run *actual, const char *context)
{
    const GArray *wanted = expected->sinks[0].records;

    for (guint sink = 0; sink < actual->n_sinks; sink++) {
        const GArray *records = actual->sinks[sink].records;

        ck_assert_uint_eq(records->len, wanted->len);
        for (guint i = 0; i < wanted->len; i++)
            if (RECORD(records, i)->digest != RECORD(wanted, i)->digest)
                ck_abort_msg("%s: frame %u at sink %u is wrong (%s)", context, i, sink,
                             gst_caps_to_string(RECORD(records, i)->caps));
    }
}

Run *run_play_and_compare(Case which, const Scene *scene)
{
    g_autoptr(Run) expected = run_play_reference(which, &scene->script, NULL);
    Run *run = run_play(which, scene);

    run_assert_same(expected, run, scene->graph ? scene->graph : "alone");
    return run;
}

guint run_count_warnings(Run *run, const char *words)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
    guint count = 0;

    for (guint i = 0; i < run->warnings->len; i++)
        count += strstr(run->warnings->pdata[i], words) != NULL;
    return count;
}

void run_assert_error(const Run *run, const char *words)
{
    fail_unless(run->error, "there is no error about \"%s\"", words);
    fail_unless(strstr(run->error, words), "\"%s\" does not say \"%s\"", run->error, words);
}

void set_emulator_options(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    g_autofree char *options = g_strdup_vprintf(format, arguments);
    g_autofree char *all = g_strconcat("strict,", options, NULL);

    va_end(arguments);
    g_setenv("DELCORE_EMULATOR", all, TRUE);
}
