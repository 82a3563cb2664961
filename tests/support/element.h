/* Driving elements in tests. */
#pragma once

#include "tests/support/frame.h"

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>

/* Loop tests go over the back ends by these indexes. */
#define TEST_N_BACKENDS 2
const char *test_backend_name(gint index);

/* For GST_CHECK_MAIN: the stock runner adds lines that are not TAP. */
#define gst_check_run_suite(suite, name, file) test_run_suite(suite)
int test_run_suite(Suite *suite);

/* FALSE under CK_FORK=no, where a test inherits the threads and the state of those before it. */
gboolean test_has_own_process(void);

/* Call first in a suite: puts the emulator under `strict`. */
TCase *test_suite_add_case(Suite *suite, const char *name);

/* Free with g_free. Full range and cosited chroma are stated; BT.601 is "bt601". */
char *test_caps_for(const DelcoreVideoInfo *info);

/* A harness around "element property=value ..." or a chain of such, with a bus. Either caps may be
 * NULL. */
GstHarness *test_harness_new(const char *description, const char *input_caps,
                             const char *output_caps);
/* The same on a back end, with @info on both sides. */
GstHarness *test_harness_new_on(gint backend, const char *description,
                                const DelcoreVideoInfo *info);
void test_harness_free(GstHarness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstHarness, test_harness_free)

/* Sets a property from text. */
void test_set_property(gpointer element, const char *name, const char *text);

/* Has a controller move a property in a line, from @first at time 0 to @last at @end. */
void test_ramp_property(gpointer object, const char *name, gdouble first, gdouble last,
                        GstClockTime end);

/* Whether a stock element is installed; if not, says that the test is skipped. */
gboolean test_has_stock(const char *name);

/* Pushes @frame and returns what comes out, which @output must describe. */
TestFrame *test_harness_process(GstHarness *harness, const TestFrame *frame,
                                const DelcoreVideoInfo *output);

/* One frame through a new element. */
TestFrame *test_process_with(const char *description, const TestFrame *frame,
                             const DelcoreVideoInfo *output);

/* Asserts that the element's bus holds a message of @type whose text contains @words. */
void test_assert_message(GstElement *element, GstMessageType type, const char *words);

guint64 test_get_stat(GstElement *element, const char *name);
guint64 test_get_stat_of(GstElement *pipeline, const char *element, const char *name);

/* Play a pipeline to its end, which must come without an error, and leave it playing. */
GstElement *test_play(const char *format, ...) G_GNUC_PRINTF(1, 2);
void test_play_to_end(GstElement *pipeline);
/* What the sink named "sink" was last given. */
TestFrame *test_get_last_frame(GstElement *pipeline, const DelcoreVideoInfo *info);
void test_stop(GstElement *pipeline);

/* The path of a file among the real data; else NULL, having said that the test is skipped. */
char *test_find_data(const char *name);
/* The same for a program that has other tests to run without it. */
char *test_find_extra_data(const char *name);

/* Wraps a shared object in version 1 of the kernel file, without the library's help. */
void test_write_kernel(const char *object_path, const char *path);
