/* Users' kernels in the library and in delcorekernel. */
#include "tests/support/element.h"
#include "tests/support/op.h"

#include <glib/gstdio.h>

#define DEFAULT_BIAS (5 + 2 * 7 + 4 * 1)
/* A user's kernel that times out is an error, and the machine may be busy. */
#define PATIENT "timeout=60000000000"

static const gint halos[] = {0, 1, 3, 32};
static const DelcoreVideoInfo picture = {.format = DELCORE_FORMAT_NV12, .width = 70, .height = 50};
static char *folder;

static const char *const names[] = {"halo-0", "halo-1", "halo-3", "halo-32", "only-rgb", "look-up"};

static void set_up(void)
{
    folder = g_dir_make_tmp("delcore-test-XXXXXX", NULL);
    g_assert_cmpint(g_chdir(folder), ==, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *object = g_strdup_printf("%s/%s.so", KERNEL_FOLDER, names[i]);

        test_write_kernel(object, names[i]);
    }
}

static void tear_down(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        g_remove(names[i]);
    g_assert_cmpint(g_chdir("/"), ==, 0);
    g_rmdir(folder);
    g_free(folder);
}

static void assert_mixed(const TestFrame *in, const TestFrame *out, gint halo, gint bias)
{
    const gint model = GST_VIDEO_FORMAT_INFO_IS_GRAY(in->format)  ? 1
                       : GST_VIDEO_FORMAT_INFO_IS_YUV(in->format) ? 2
                                                                  : 4;

    for (gint c = 0; c < test_frame_count_components(in); c++) {
        const gint width = test_frame_get_width(in, c), height = test_frame_get_height(in, c);

        for (gint i = 0; i < width * height; i++) {
            const gint x = i % width, y = i / width;
            const gint mixed = test_frame_get(in, c, x - halo, y - halo) +
                               3 * test_frame_get(in, c, x + halo, y - halo) +
                               5 * test_frame_get(in, c, x - halo, y + halo) +
                               8 * test_frame_get(in, c, x + halo, y + halo) + 11 * x + 13 * y +
                               17 * width + 19 * height + 23 * c + 29 * model + bias;
            const gint expected = c == 3 ? test_frame_get(in, c, x, y) : mixed & 255;

            if (test_frame_get(out, c, x, y) != expected)
                g_error("%s %dx%d, halo %d: component %d is wrong at %d,%d",
                        delcore_format_get_name(in->info.format), in->info.width, in->info.height,
                        halo, c, x, y);
        }
    }
}

static DelcoreOp *open_op(const char *name, const DelcoreVideoInfo *video,
                          const DelcoreUserKernelSettings *settings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DelcoreUserKernel) kernel = delcore_user_kernel_open(name, &error);
    DelcoreOp *op = kernel ? delcore_op_new_user_kernel(kernel, video, settings, &error) : NULL;

    g_assert_no_error(error);
    return op;
}

static DelcoreOp *make_op(gconstpointer data)
{
    const TestCase *test = data;

    return open_op(test->description, &test->output, NULL);
}

static TestFrame *make_noise(const DelcoreVideoInfo *video)
{
    TestFrame *frame = test_frame_new(video, NULL, NULL);

    test_frame_fill_with_noise(frame, 1);
    return frame;
}

/* One stream serves all, so its cores change between kernels. */
GST_START_TEST(every_format_and_halo)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (guint i = 0; i < TEST_N_FORMATS * G_N_ELEMENTS(halos); i++) {
        const guint which = i % G_N_ELEMENTS(halos);
        DelcoreVideoInfo video = test_random_video_info(rand, halos[which] > 3 ? 40 : 130);

        video.format = i / G_N_ELEMENTS(halos);
        if (video.format == DELCORE_FORMAT_RGB16)
            continue;

        const TestCase test = {names[which], 1, {video}, video, 1, make_op, &test, FALSE};
        g_autoptr(DelcoreOp) op = make_op(&test);
        g_autoptr(TestFrame) input = make_noise(&video);
        g_autoptr(TestFrame) output = test_run_op(stream, op, input, &video);

        assert_mixed(input, output, halos[which], DEFAULT_BIAS);
        test_check_invariant(&test, rand);
    }
}
GST_END_TEST

GST_START_TEST(hung_kernel_stays_off_the_cpu)
{
    const DelcoreStreamConfig config = {.backend = DELCORE_BACKEND_EMULATOR, .timeout_ms = 50};
    const DelcoreUserKernelSettings settings = {.params = (gdouble[]){0, 0, 1}, .n_params = 3};
    g_autoptr(DelcoreStream) emulator = delcore_stream_new(&config, NULL);
    g_autoptr(DelcoreStream) cpu = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreOp) op = open_op("halo-1", &picture, &settings);
    g_autoptr(TestFrame) input = make_noise(&picture);
    g_autoptr(TestFrame) output = make_noise(&picture);

    for (gint i = 0; i < 5; i++) {
        g_autoptr(GError) error = NULL;

        delcore_stream_run(i < 4 ? emulator : cpu, op, &input->frame, 1, &output->frame, &error);
        g_assert_error(error, DELCORE_ERROR, DELCORE_ERROR_TIMEOUT);
    }

    g_autoptr(DelcoreStream) later = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(DelcoreOp) sound = open_op("halo-1", &picture, NULL);
    g_autoptr(TestFrame) result = test_run_op(later, sound, input, &picture);

    assert_mixed(input, result, 1, DEFAULT_BIAS);
}
GST_END_TEST

static GstHarness *open_element(const char *properties, const char *backend)
{
    g_autofree char *caps = test_caps_for(&picture);
    g_autofree char *description =
        g_strdup_printf("delcorekernel backend=%s %s", backend, properties);

    return test_harness_new(description, caps, caps);
}

static void assert_next_frame(GstHarness *harness, gint halo, gint bias)
{
    g_autoptr(TestFrame) input = make_noise(&picture);
    g_autoptr(TestFrame) output = test_harness_process(harness, input, &picture);

    assert_mixed(input, output, halo, bias);
}

static void assert_refusal(GstHarness *harness, const char *words)
{
    g_autoptr(TestFrame) input = make_noise(&picture);

    g_assert_cmpint(gst_harness_push(harness, test_frame_to_buffer(input)), ==, GST_FLOW_ERROR);
    test_assert_message(harness->element, GST_MESSAGE_ERROR, words);
}

/* Once frames flow, the last good values take a bad one's place. */
static void assert_undone(GstHarness *harness, const char *words)
{
    g_autoptr(TestFrame) input = make_noise(&picture);

    test_frame_free(test_harness_process(harness, input, &picture));
    test_assert_message(harness->element, GST_MESSAGE_WARNING, words);
}

GST_START_TEST(properties_are_live)
{
    g_autoptr(GstHarness) harness = open_element(PATIENT, test_backend_name(__i__));
    g_autoptr(TestFrame) input = make_noise(&picture);
    g_autoptr(TestFrame) untouched = test_harness_process(harness, input, &picture);
    GObject *element = G_OBJECT(harness->element);

    g_assert_cmpint(test_frame_max_difference(input, untouched), ==, 0);
    g_assert_cmpuint(test_get_stat(harness->element, "frames"), ==, 0);
    g_object_set(element, "location", "halo-1", NULL);
    assert_next_frame(harness, 1, DEFAULT_BIAS);
    test_set_property(element, "params", "<40.0>");
    assert_next_frame(harness, 1, 40 + 2 * 7 + 4);
    g_object_set(element, "location", "halo-3", "amount", 2.5, NULL);
    assert_next_frame(harness, 3, 40 + 2 * 7 + 10);

    test_set_property(element, "params", "<1.0,2.0,0.0,4.0>");
    assert_undone(harness, "it takes 3, not 4");
    g_object_set(element, "location", "missing", NULL);
    assert_undone(harness, "cannot use the kernel missing");
    assert_next_frame(harness, 3, 40 + 2 * 7 + 10);
}
GST_END_TEST

static gint table_byte(gint index, gint size)
{
    return index < size ? (index * 7 + index / 256) & 255 : 0;
}

static void set_table(GstElement *element, gint size)
{
    g_autoptr(GString) text = g_string_new("<");

    for (gint i = 0; i < size; i++)
        g_string_append_printf(text, "%s%d.0", i ? "," : "", table_byte(i, size));
    test_set_property(element, "table", g_string_append_c(text, '>')->str);
}

GST_START_TEST(table_reaches_the_kernel)
{
    static const gint sizes[] = {0, 4096, 201};
    g_autoptr(GstHarness) harness =
        open_element("location=look-up " PATIENT, test_backend_name(__i__));
    g_autoptr(TestFrame) input = make_noise(&picture);

    for (gsize k = 0; k < G_N_ELEMENTS(sizes); k++) {
        if (sizes[k] > 0)
            set_table(harness->element, sizes[k]);

        g_autoptr(TestFrame) output = test_harness_process(harness, input, &picture);

        for (gint i = 0; i < picture.width * picture.height; i++) {
            const gint x = i % picture.width, y = i / picture.width;
            const gint value = test_frame_get(input, 0, x, y);
            const gint sum = table_byte(value, sizes[k]) + table_byte(4095 - value, sizes[k]);

            g_assert_cmpint(test_frame_get(output, 0, x, y), ==, (sum + sizes[k]) & 255);
        }
    }
    g_assert_cmpuint(test_get_stat(harness->element, "fallbacks"), ==, 0);
    set_table(harness->element, 4097);
    assert_undone(harness, "the table has 4097 bytes; the limit is 4096");
    test_set_property(harness->element, "table", "<1.0,256.0>");
    assert_undone(harness, "member 2 of table is 256");
    test_set_property(harness->element, "table", "<0.5>");
    assert_undone(harness, "not a whole number");
}
GST_END_TEST

GST_START_TEST(only_its_formats_are_negotiated)
{
    GstElement *pipeline =
        test_play("videotestsrc num-buffers=2 ! video/x-raw,format=I420 ! videoconvert ! "
                  "delcorekernel name=kernel location=only-rgb " PATIENT " ! fakesink");

    g_assert_cmpuint(test_get_stat_of(pipeline, "kernel", "frames"), ==, 2);
    test_stop(pipeline);
}
GST_END_TEST

GST_START_TEST(hang_is_an_error)
{
    g_autoptr(GstHarness) harness =
        open_element("location=halo-0 params=<0.0,0.0,1.0> timeout=50000000", "emulator");

    assert_refusal(harness, "the kernel halo-0 hangs");
}
GST_END_TEST

GST_START_TEST(failed_job_is_redone)
{
    g_setenv("DELCORE_EMULATOR", "strict,fault=error@1", TRUE);

    g_autoptr(GstHarness) harness = open_element("location=halo-1 " PATIENT, "emulator");

    assert_next_frame(harness, 1, DEFAULT_BIAS);
    g_assert_cmpuint(test_get_stat(harness->element, "fallbacks"), ==, 1);
}
GST_END_TEST

#ifdef __SANITIZE_THREAD__
#define ADD_SIGNAL_TEST(tests, name)                                                               \
    ((void)(name), puts("# " #name " is skipped: ThreadSanitizer holds signals back"))
#else
#define ADD_SIGNAL_TEST tcase_add_test
#endif

static Suite *kernel_suite(void)
{
    Suite *suite = suite_create("kernel");
    TCase *tests = test_suite_add_case(suite, "running");

    /* Outside the cases' processes, so that a failed one leaves no folder. */
    tcase_add_unchecked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, every_format_and_halo);
    ADD_SIGNAL_TEST(tests, hung_kernel_stays_off_the_cpu);
    tcase_add_loop_test(tests, properties_are_live, 0, TEST_N_BACKENDS);
    tcase_add_loop_test(tests, table_reaches_the_kernel, 0, TEST_N_BACKENDS);
    tcase_add_test(tests, only_its_formats_are_negotiated);
    ADD_SIGNAL_TEST(tests, hang_is_an_error);
    tcase_add_test(tests, failed_job_is_redone);
    return suite;
}

GST_CHECK_MAIN(kernel)
