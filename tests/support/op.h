/* Running operations in tests, and the invariant that every one of them must keep. */
#pragma once

#include "tests/support/frame.h"

#define TEST_MAX_INPUTS 16
/* For a job: sanitizers, emulated processors and loaded machines are slow. */
#define TEST_TIMEOUT_MS 60000

/* Under `strict` on the emulator, and with no fallback. */
DelcoreStream *test_stream_new(DelcoreBackend backend);
/* The same from @config. @simd is a value of DELCORE_SIMD, or NULL. */
DelcoreStream *test_stream_open(DelcoreStreamConfig config, const char *simd);

/* Asserts that @error is DELCORE_ERROR_INVALID, and that its text contains @words. */
void test_assert_invalid(const GError *error, const char *words);

/* Runs @op on one input, in plain memory, and returns the output. */
TestFrame *test_run_op(DelcoreStream *stream, DelcoreOp *op, const TestFrame *input,
                       const DelcoreVideoInfo *output);

typedef struct {
    const char *description;
    guint n_inputs;
    DelcoreVideoInfo inputs[TEST_MAX_INPUTS];
    DelcoreVideoInfo output;
    guint n_frames; /* more than 1 for an operation with state */
    DelcoreOp *(*make_op)(gconstpointer data);
    gconstpointer data;
    gboolean may_not_fit; /* the arena, and so run on the CPU */
} TestCase;

/* Asserts that noise gives the portable C routines' bytes on both back ends, at every SIMD level,
 * with random cores, threads, tiles and strides. */
void test_check_invariant(const TestCase *test, GRand *rand);

/* Any format, colours and size up to @longest. Small and odd sizes are favoured. */
DelcoreVideoInfo test_random_video_info(GRand *rand, gint longest);
