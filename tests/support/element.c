#include "tests/support/element.h"

#include <gst/controller/controller.h>
#include <stdio.h>
#include <string.h>

const char *test_backend_name(gint index)
{
    return index == 0 ? "emulator" : "cpu";
}

static SRunner *runner;

int test_run_suite(Suite *suite)
{
    runner = srunner_create(suite);
    srunner_run_all(runner, g_getenv("CK_TAP_LOG_FILE_NAME") ? CK_SILENT : CK_NORMAL);

    const int failed = srunner_ntests_failed(runner);

    g_clear_pointer(&runner, srunner_free);
    return failed > 0;
}

gboolean test_has_own_process(void)
{
    return g_strcmp0(g_getenv("CK_FORK"), "no") != 0;
}

static void begin_test(void)
{
    /* A failed test leaves its pipeline, whose tasks the next would wait for without end. */
    if (!test_has_own_process() && runner && srunner_ntests_failed(runner) > 0)
        g_error("the tests after a failed one cannot run in the same process");
    g_setenv("DELCORE_EMULATOR", "strict", TRUE);
}

TCase *test_suite_add_case(Suite *suite, const char *name)
{
    TCase *test_case = tcase_create(name);

    tcase_add_checked_fixture(test_case, begin_test, NULL);
    suite_add_tcase(suite, test_case);
    return test_case;
}

char *test_caps_for(const DelcoreVideoInfo *info)
{
    static const GstVideoColorMatrix matrices[] = {
        GST_VIDEO_COLOR_MATRIX_BT601, GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT2020};
    static const char *const sites[2][2] = {{"jpeg", "v-cosited"}, {"mpeg2", "cosited"}};
    const char *name = delcore_format_get_name(info->format);
    GString *caps = g_string_new(NULL);
    GstVideoColorimetry colours;

    g_string_printf(caps, "video/x-raw,format=%s,width=%d,height=%d,framerate=30/1", name,
                    info->width, info->height);
    if (info->format != DELCORE_FORMAT_M420 &&
        !GST_VIDEO_FORMAT_INFO_IS_YUV(
            gst_video_format_get_info(gst_video_format_from_string(name))))
        return g_string_free(caps, FALSE);

    gst_video_colorimetry_from_string(&colours, "bt601");
    colours.matrix = matrices[info->matrix];
    if (info->range == DELCORE_RANGE_FULL)
        colours.range = GST_VIDEO_COLOR_RANGE_0_255;

    g_autofree char *colorimetry = gst_video_colorimetry_to_string(&colours);

    g_string_append_printf(caps, ",colorimetry=(string)%s,chroma-site=%s", colorimetry,
                           sites[info->cosited_x][info->cosited_y]);
    return g_string_free(caps, FALSE);
}

GstHarness *test_harness_new(const char *description, const char *input_caps,
                             const char *output_caps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) element = gst_object_ref_sink(
        strchr(description, '!') ? gst_parse_bin_from_description(description, TRUE, &error)
                                 : gst_parse_launch(description, &error));
    g_autoptr(GstBus) bus = gst_bus_new();

    g_assert_no_error(error);
    gst_element_set_bus(element, bus);

    const char *source = element->numsrcpads > 0 ? "src" : "src_%u";
    GstHarness *harness = gst_harness_new_with_element(element, "sink", source);

    if (output_caps)
        gst_harness_set_sink_caps_str(harness, output_caps);
    if (input_caps)
        gst_harness_set_src_caps_str(harness, input_caps);
    return harness;
}

GstHarness *test_harness_new_on(gint backend, const char *description, const DelcoreVideoInfo *info)
{
    g_autofree char *full =
        g_strdup_printf("%s backend=%s", description, test_backend_name(backend));
    g_autofree char *caps = test_caps_for(info);

    return test_harness_new(full, caps, caps);
}

void test_set_property(gpointer element, const char *name, const char *text)
{
    /* Old versions write into the text of a list as they parse it. */
    g_autofree char *copy = g_strdup(text);

    gst_util_set_object_arg(element, name, copy);
}

void test_ramp_property(gpointer object, const char *name, gdouble first, gdouble last,
                        GstClockTime end)
{
    g_autoptr(GstControlSource) ramp = gst_interpolation_control_source_new();

    g_object_set(ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp), 0, first);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp), end, last);
    gst_object_add_control_binding(object,
                                   gst_direct_control_binding_new_absolute(object, name, ramp));
}

gboolean test_has_stock(const char *name)
{
    if (gst_registry_check_feature_version(gst_registry_get(), name, 0, 0, 0))
        return TRUE;
    printf("# SKIP %s is not installed\n", name);
    return FALSE;
}

void test_harness_free(GstHarness *harness)
{
    /* Messages on the element's bus would keep it alive. */
    if (harness->element && GST_ELEMENT_BUS(harness->element))
        gst_bus_set_flushing(GST_ELEMENT_BUS(harness->element), TRUE);
    gst_harness_teardown(harness);
}

TestFrame *test_harness_process(GstHarness *harness, const TestFrame *frame,
                                const DelcoreVideoInfo *output)
{
    g_assert_cmpint(gst_harness_push(harness, test_frame_to_buffer(frame)), ==, GST_FLOW_OK);

    g_autoptr(GstBuffer) buffer = gst_harness_pull(harness);

    return test_frame_from_buffer(output, buffer);
}

TestFrame *test_process_with(const char *description, const TestFrame *frame,
                             const DelcoreVideoInfo *output)
{
    g_autofree char *input_caps = test_caps_for(&frame->info), *output_caps = test_caps_for(output);
    g_autoptr(GstHarness) harness = test_harness_new(description, input_caps, output_caps);

    return test_harness_process(harness, frame, output);
}

void test_assert_message(GstElement *element, GstMessageType type, const char *words)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(element);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, type);
    g_autoptr(GError) error = NULL;

    fail_unless(message, "no %s about \"%s\"", gst_message_type_get_name(type), words);
    (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(message,
                                                                                      &error, NULL);
    fail_unless(strstr(error->message, words), "\"%s\" does not say \"%s\"", error->message, words);
}

guint64 test_get_stat(GstElement *element, const char *name)
{
    g_autoptr(GstStructure) stats = NULL;
    guint64 value;

    g_object_get(element, "stats", &stats, NULL);
    g_assert_true(gst_structure_get_uint64(stats, name, &value));
    return value;
}

guint64 test_get_stat_of(GstElement *pipeline, const char *element, const char *name)
{
    g_autoptr(GstElement) found = gst_bin_get_by_name(GST_BIN(pipeline), element);

    return test_get_stat(found, name);
}

GstElement *test_play(const char *format, ...)
{
    g_autoptr(GError) error = NULL;
    va_list arguments;

    va_start(arguments, format);

    g_autofree char *description = g_strdup_vprintf(format, arguments);

    va_end(arguments);

    GstElement *pipeline = gst_parse_launch(description, &error);

    g_assert_no_error(error);
    test_play_to_end(pipeline);
    return pipeline;
}

void test_play_to_end(GstElement *pipeline)
{
    g_autoptr(GError) error = NULL;

    gst_element_set_state(pipeline, GST_STATE_PLAYING);

    g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR)
        gst_message_parse_error(end, &error, NULL);
    g_assert_no_error(error);
}

TestFrame *test_get_last_frame(GstElement *pipeline, const DelcoreVideoInfo *info)
{
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstSample) sample = NULL;

    g_object_get(sink, "last-sample", &sample, NULL);
    return test_frame_from_buffer(info, gst_sample_get_buffer(sample));
}

void test_stop(GstElement *pipeline)
{
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
}

static char *find_data(const char *name, const char *plan)
{
    const char *folder = g_getenv("DELCORE_TEST_DATA");
    g_autofree char *path = g_build_filename(folder ? folder : "", name, NULL);

    if (folder && g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    printf("%s# SKIP DELCORE_TEST_DATA does not hold %s\n", plan, name);
    return NULL;
}

char *test_find_data(const char *name)
{
    return find_data(name, "1..0 ");
}

char *test_find_extra_data(const char *name)
{
    return find_data(name, "");
}

void test_write_kernel(const char *object_path, const char *path)
{
    g_autoptr(GMappedFile) object = g_mapped_file_new(object_path, FALSE, NULL);
    g_autoptr(GBytes) code = g_mapped_file_get_bytes(object);
    g_autoptr(GVariant) parts = g_variant_ref_sink(g_variant_new_parsed(
        "{'from the future': b'x', 'host another': b'not ELF', 'host this': %@ay}",
        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, code, TRUE)));
    g_autoptr(GBytes) body = g_variant_get_data_as_bytes(parts);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, body);
    g_autoptr(GString) file = g_string_new(NULL);

    g_string_printf(file, "delcore-kernel 1\n%s\n", digest);
    g_string_append_len(file, g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    g_assert_true(g_file_set_contents(path, file->str, file->len, NULL));
}
