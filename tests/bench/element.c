/* An element, or a chain of them, as a contender. */
#include "tests/bench/bench.h"

#include <gst/check/gstharness.h>

#define MAX_INPUTS 16

typedef struct {
    Contender contender;
    guint n_inputs;
    GstHarness *harnesses[MAX_INPUTS]; /* the first has the output too */
    GstBufferPool *pools[MAX_INPUTS];
    GstBuffer *held[BENCH_RING - 1];
    GstClockTime duration;
    guint64 frames;
} Runner;

static void step(Contender *contender)
{
    Runner *runner = (Runner *)contender;

    for (guint i = 0; i < runner->n_inputs; i++) {
        GstBuffer *buffer;

        gst_buffer_pool_acquire_buffer(runner->pools[i], &buffer, NULL);
        GST_BUFFER_PTS(buffer) = runner->frames * runner->duration;
        GST_BUFFER_DURATION(buffer) = runner->duration;
        if (gst_harness_push(runner->harnesses[i], buffer) != GST_FLOW_OK)
            g_error("%s refuses a buffer", GST_OBJECT_NAME(runner->harnesses[0]->element));
    }

    /* An aggregator answers from its own thread; a filter with latency may not answer yet. */
    g_autoptr(GstBuffer) output =
        (runner->n_inputs > 1 ? gst_harness_pull : gst_harness_try_pull)(runner->harnesses[0]);

    gst_buffer_replace(&runner->held[runner->frames++ % G_N_ELEMENTS(runner->held)], output);
}

static void free_runner(Contender *contender)
{
    Runner *runner = (Runner *)contender;

    for (gsize i = 0; i < G_N_ELEMENTS(runner->held); i++)
        gst_buffer_replace(&runner->held[i], NULL);
    for (guint i = runner->n_inputs; i-- > 0;) {
        gst_harness_teardown(runner->harnesses[i]);
        gst_buffer_pool_set_active(runner->pools[i], FALSE);
        gst_object_unref(runner->pools[i]);
    }
    g_free(runner);
}

/* The pool keeps what is written here, and hands its buffers out in turn. */
static GstBufferPool *fill_proposed_pool(GstHarness *harness, GstSample *const *content)
{
    GstCaps *caps = gst_sample_get_caps(content[0]);
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    GstBuffer *buffers[BENCH_RING];
    GstBufferPool *pool = NULL;

    if (gst_pad_peer_query(harness->srcpad, query) && gst_query_get_n_allocation_pools(query) > 0)
        gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
    if (!pool)
        pool = gst_buffer_pool_new();

    GstStructure *config = gst_buffer_pool_get_config(pool);

    gst_buffer_pool_config_set_params(config, caps,
                                      gst_buffer_get_size(gst_sample_get_buffer(content[0])), 0, 0);
    gst_buffer_pool_set_config(pool, config);
    gst_buffer_pool_set_active(pool, TRUE);
    for (guint i = 0; i < BENCH_RING; i++) {
        GstMapInfo map;

        gst_buffer_pool_acquire_buffer(pool, &buffers[i], NULL);
        gst_buffer_map(buffers[i], &map, GST_MAP_WRITE);
        gst_buffer_extract(gst_sample_get_buffer(content[i]), 0, map.data, map.size);
        gst_buffer_unmap(buffers[i], &map);
    }
    for (guint i = 0; i < BENCH_RING; i++)
        gst_buffer_unref(buffers[i]);
    return pool;
}

Contender *contender_new_element(const BenchCase *test, const char *description)
{
    GstSample *const *content = bench_get_content(test->input);
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) element = gst_parse_bin_from_description_full(
        description, TRUE, NULL, GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS, &error);
    Runner *runner = g_new0(Runner, 1);

    if (error)
        g_error("%s: %s", description, error->message);
    gst_object_ref_sink(element);
    runner->contender = (Contender){step, free_runner};
    runner->n_inputs = MAX(test->n_inputs, 1);
    runner->duration = GST_BUFFER_DURATION(gst_sample_get_buffer(content[0]));
    for (guint i = 0; i < runner->n_inputs; i++) {
        g_autofree char *pad = test->n_inputs ? g_strdup_printf("sink_%u", i) : g_strdup("sink");

        runner->harnesses[i] = gst_harness_new_with_element(element, pad, i == 0 ? "src" : NULL);
        if (i == 0 && test->output)
            gst_harness_set_sink_caps_str(runner->harnesses[0], test->output);
    }
    if (test->arrange)
        test->arrange(element);
    for (guint i = 0; i < runner->n_inputs; i++)
        gst_harness_set_src_caps(runner->harnesses[i],
                                 gst_caps_ref(gst_sample_get_caps(content[0])));
    for (guint i = 0; i < runner->n_inputs; i++)
        runner->pools[i] = fill_proposed_pool(runner->harnesses[i], content);
    for (guint i = 0; i < BENCH_RING + 1; i++)
        step(&runner->contender);
    return &runner->contender;
}

Contender *contender_new_ours(const BenchCase *test, const char *properties)
{
    g_auto(GStrv) elements = g_strsplit(test->ours, " ! ", -1);
    g_autofree char *joint = g_strdup_printf(" %s ! ", properties);
    g_autofree char *chain = g_strjoinv(joint, elements);
    g_autofree char *description = g_strjoin(" ", chain, properties, NULL);

    return contender_new_element(test, description);
}

GstCaps *contender_get_output_caps(const Contender *contender)
{
    return gst_pad_get_current_caps(((const Runner *)contender)->harnesses[0]->sinkpad);
}

gsize contender_get_output_size(const Contender *contender)
{
    GstBuffer *buffer = ((const Runner *)contender)->held[0];

    return buffer ? gst_buffer_get_size(buffer) : 0;
}
