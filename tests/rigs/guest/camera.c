/* From V4L2 cameras to a display, on a real kernel's dma-bufs. Runs in the guest. */
#include "tests/support/element.h"

#include <gst/allocators/allocators.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define N_FRAMES 8
/* A pool maps each of its buffers once, when it makes them. */
#define N_SETTLED_FRAMES (N_FRAMES / 2)
#define WIDTH 640
#define HEIGHT 480

/* The successful DMA_BUF_IOCTL_SYNC calls of this process. */
typedef struct {
    ino_t buffer;
    gboolean is_end;
} Sync;

G_LOCK_DEFINE_STATIC(syncs);
static GArray *syncs;

static ino_t inode_of(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);

    void *argument = va_arg(arguments, void *);
    const int result = (int)syscall(SYS_ioctl, fd, request, argument);

    va_end(arguments);
    if (request == DMA_BUF_IOCTL_SYNC && result == 0 && syncs) {
        const Sync sync = {inode_of(fd), (*(guint64 *)argument & DMA_BUF_SYNC_END) != 0};

        G_LOCK(syncs);
        g_array_append_val(syncs, sync);
        G_UNLOCK(syncs);
    }
    return result;
}

/* Whether the CPU has announced an access to @buffer. Each must have been ended. */
static gboolean was_accessed(ino_t buffer)
{
    gint starts = 0, open = 0;

    G_LOCK(syncs);
    for (guint i = 0; i < syncs->len; i++) {
        const Sync *sync = &g_array_index(syncs, Sync, i);

        if (sync->buffer != buffer)
            continue;
        starts += !sync->is_end;
        open += sync->is_end ? -1 : 1;
        g_assert_cmpint(open, >=, 0);
    }
    G_UNLOCK(syncs);
    g_assert_cmpint(open, ==, 0);
    return starts > 0;
}

/* What passes through an element that turns its frames upside down. */
typedef struct {
    DelcoreVideoInfo info;
    GstElement *pipeline, *element;
    TestFrame *input;
    ino_t input_buffer;
    guint n_frames, n_changes, n_warnings, n_inputs_accessed, n_outputs_accessed;
} Run;

static ino_t dmabuf_of(GstBuffer *buffer)
{
    GstMemory *memory = gst_buffer_peek_memory(buffer, 0);

    return gst_is_dmabuf_memory(memory) ? inode_of(gst_dmabuf_memory_get_fd(memory)) : 0;
}

static GstPadProbeReturn see_input(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
    Run *run = data;
    g_autoptr(TestFrame) before = run->input;

    run->input_buffer = dmabuf_of(probe->data);
    fail_unless(run->input_buffer != 0, "the camera sent no dma-buf");
    run->input = test_frame_from_buffer(&run->info, probe->data);
    /* The camera draws a clock, so a stale frame would show. */
    run->n_changes += before && memcmp(before->bytes, run->input->bytes, before->size) != 0;
    G_LOCK(syncs);
    g_array_set_size(syncs, 0);
    G_UNLOCK(syncs);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn see_output(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *probe,
                                    gpointer data)
{
    Run *run = data;

    run->n_frames++;
    run->n_inputs_accessed += was_accessed(run->input_buffer);
    run->n_outputs_accessed +=
        was_accessed(dmabuf_of(probe->data)) && run->n_frames > N_FRAMES - N_SETTLED_FRAMES;

    g_autoptr(TestFrame) output = test_frame_from_buffer(&run->info, probe->data);

    for (guint plane = 0; plane < output->n_planes; plane++) {
        const DelcorePlane *from = &run->input->frame.planes[plane],
                           *to = &output->frame.planes[plane];

        for (gssize y = 0, last = output->rows[plane] - 1; y <= last; y++)
            if (memcmp(to->data + y * to->stride, from->data + (last - y) * from->stride,
                       output->row_bytes[plane]) != 0)
                ck_abort_msg("row %d of frame %u is wrong", (gint)y, run->n_frames);
    }
    return GST_PAD_PROBE_OK;
}

static void add_probe(Run *run, const char *name, GstPadProbeCallback callback)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(run->element, name);

    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, callback, run, NULL);
}

/* Leaves the pipeline playing, at its end. */
static void film(Run *run, const char *camera, DelcoreFormat format, const char *properties,
                 const char *sink)
{
    const char *name = delcore_format_get_name(format);
    g_autoptr(GError) error = NULL;
    g_autofree char *description =
        g_strdup_printf("v4l2src num-buffers=%d %s ! video/x-raw,format=%s,width=%d,height=%d ! "
                        "delcoreconvert name=element video-direction=vert %s ! %s",
                        N_FRAMES, camera, name, WIDTH, HEIGHT, properties, sink);

    syncs = g_array_new(FALSE, FALSE, sizeof(Sync));
    *run = (Run){.info = {.format = format, .width = WIDTH, .height = HEIGHT},
                 .pipeline = gst_parse_launch(description, &error)};
    g_assert_no_error(error);
    run->element = gst_bin_get_by_name(GST_BIN(run->pipeline), "element");
    add_probe(run, "sink", see_input);
    add_probe(run, "src", see_output);
    gst_element_set_state(run->pipeline, GST_STATE_PLAYING);
    for (GstBus *bus = GST_ELEMENT_BUS(run->pipeline);;) {
        g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
        g_autofree char *details = NULL;

        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
            break;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            gst_message_parse_error(message, &error, &details);
            ck_abort_msg("%s: %s", error->message, g_strdelimit(details, "\n", ' '));
        }
        run->n_warnings += GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING &&
                           message->src == GST_OBJECT(run->element);
    }
    ck_assert_int_eq(run->n_frames, N_FRAMES);
    /* The camera may repeat a frame; most must differ for a stale one to show. */
    ck_assert_int_gt(run->n_changes, N_FRAMES / 2);
}

static void finish(Run *run)
{
    gst_object_unref(run->element);
    test_stop(run->pipeline);
    test_frame_free(run->input);
}

static void assert_untouched(const Run *run)
{
    ck_assert_int_eq(test_get_stat(run->element, "copies"), 0);
    ck_assert_int_eq(test_get_stat(run->element, "fallbacks"), 0);
    ck_assert_int_ge(test_get_stat(run->element, "jobs"), N_FRAMES);
    ck_assert_int_eq(run->n_inputs_accessed + run->n_outputs_accessed + run->n_warnings, 0);
}

/* An emulated machine under load can take longer for a job than a board ever would. */
#define PATIENT "timeout=100000000000"

static const struct {
    const char *camera;
    DelcoreFormat format;
} sources[] = {
    {"device=/dev/video0 io-mode=dmabuf", DELCORE_FORMAT_YUY2},
    {"device=/dev/video0 io-mode=dmabuf", DELCORE_FORMAT_NV12},
    {"device=/dev/video1 io-mode=dmabuf", DELCORE_FORMAT_UYVY},
    {"device=/dev/video2 io-mode=dmabuf-import", DELCORE_FORMAT_YUY2},
    {"device=/dev/video2 io-mode=dmabuf-import", DELCORE_FORMAT_NV12},
};

GST_START_TEST(the_cpu_never_touches_a_frame)
{
    Run run;

    film(&run, sources[__i__].camera, sources[__i__].format, PATIENT,
         __i__ % 2 ? "fakesink" : "video/x-raw(memory:DMABuf) ! fakesink");
    assert_untouched(&run);
    finish(&run);
}
GST_END_TEST

GST_START_TEST(scattered_frames_are_copied_with_one_warning)
{
    Run run;

    film(&run, "device=/dev/video2 io-mode=dmabuf", DELCORE_FORMAT_YUY2, PATIENT, "fakesink");
    ck_assert_int_eq(test_get_stat(run.element, "copies"), N_FRAMES);
    ck_assert_int_eq(run.n_warnings, 1);
    ck_assert_int_eq(run.n_inputs_accessed, N_FRAMES);
    finish(&run);
}
GST_END_TEST

GST_START_TEST(the_cpu_back_end_announces_its_reads)
{
    Run run;

    film(&run, sources[0].camera, DELCORE_FORMAT_YUY2, "backend=cpu", "fakesink");
    ck_assert_int_eq(test_get_stat(run.element, "copies"), 0);
    ck_assert_int_eq(run.n_inputs_accessed, N_FRAMES);
    finish(&run);
}
GST_END_TEST

GST_START_TEST(a_fallback_announces_its_reads_and_writes)
{
    Run run;

    g_setenv("DELCORE_EMULATOR", "strict,fault=error@1+", TRUE);
    film(&run, sources[0].camera, DELCORE_FORMAT_YUY2, PATIENT, "fakesink");
    ck_assert_int_eq(run.n_inputs_accessed, N_FRAMES);
    ck_assert_int_eq(run.n_outputs_accessed, N_SETTLED_FRAMES);
    finish(&run);
}
GST_END_TEST

/* QEMU's picture of the screen, as rows of RGB. */
static GBytes *photograph_screen(void)
{
    static const char header[] = "P6\n640 480\n255\n";
    FILE *monitor = fopen("/dev/ttyS1", "w");
    char *file = NULL;
    gsize size = 0;

    unlink("screen.ppm");
    fputs("screendump scratch/screen.ppm\n", monitor);
    fclose(monitor);
    while (size != strlen(header) + (gsize)WIDTH * HEIGHT * 3) {
        g_clear_pointer(&file, g_free);
        g_usleep(G_USEC_PER_SEC / 10);
        g_file_get_contents("screen.ppm", &file, &size, NULL);
    }
    return g_bytes_new_with_free_func(file + strlen(header), size - strlen(header), g_free, file);
}

static gboolean screen_shows_last_frame(const Run *run)
{
    g_autoptr(GBytes) screen = photograph_screen();
    const guint8 *sample = g_bytes_get_data(screen, NULL);

    for (gint y = 0; y < HEIGHT; y++)
        for (gint x = 0; x < WIDTH; x++)
            for (gint c = 0; c < 3; c++)
                if (*sample++ != test_frame_get(run->input, c, x, HEIGHT - 1 - y))
                    return FALSE;
    return TRUE;
}

GST_START_TEST(the_screen_shows_the_camera)
{
    g_autofree char *properties = g_strdup_printf(PATIENT " backend=%s", test_backend_name(__i__));
    Run run;

    film(&run, sources[0].camera, DELCORE_FORMAT_BGRX, properties,
         "kmssink driver-name=virtio_gpu force-modesetting=true sync=false");
    ck_assert_int_eq(test_get_stat(run.element, "copies"), 0);
    /* The display works on its own time. */
    for (gint tries = 0; !screen_shows_last_frame(&run); tries++)
        ck_assert_int_lt(tries, 10);
    finish(&run);
}
GST_END_TEST

static Suite *camera_suite(void)
{
    Suite *suite = suite_create("camera");
    TCase *tests = test_suite_add_case(suite, "kernel");

    tcase_add_loop_test(tests, the_cpu_never_touches_a_frame, 0, G_N_ELEMENTS(sources));
    tcase_add_test(tests, scattered_frames_are_copied_with_one_warning);
    tcase_add_test(tests, the_cpu_back_end_announces_its_reads);
    tcase_add_test(tests, a_fallback_announces_its_reads_and_writes);
    tcase_add_loop_test(tests, the_screen_shows_the_camera, 0, TEST_N_BACKENDS);
    return suite;
}

GST_CHECK_MAIN(camera)
