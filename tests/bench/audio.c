/* The audio filters against the stock ones, on short buffers. */
#include "tests/bench/bench.h"

#include <gst/audio/audio.h>
#include <gst/check/gstharness.h>
#include <math.h>
#include <stdio.h>

#define RATE 48000
#define FRAMES (RATE / 100)
/* Buffers between readings of the clock. */
#define BATCH 16
#define TURN_MS 30

typedef struct {
    const char *name;
    gint channels;
    guint n_taps, n_sections; /* one of them is 0 */
    gdouble target;
} AudioCase;

static const AudioCase cases[] = {
    {"fir 8 taps, stereo", 2, 8, 0, 1},       {"fir 64 taps, mono", 1, 64, 0, 4},
    {"fir 64 taps, stereo", 2, 64, 0, 4},     {"fir 256 taps, stereo", 2, 256, 0, 1},
    {"fir 1024 taps, stereo", 2, 1024, 0, 1}, {"1 biquad, mono", 1, 0, 1, 1},
    {"1 biquad, stereo", 2, 0, 1, 1},         {"4 biquads, stereo", 2, 0, 4, 1},
    {"4 biquads, 6 channels", 6, 0, 4, 1},
};

typedef struct {
    Contender contender;
    GstHarness *harness;
    GstBuffer *input;
    guint64 n_buffers;
} Player;

static void play(Contender *contender)
{
    Player *player = (Player *)contender;

    for (gint i = 0; i < BATCH; i++) {
        /* The stock IIR filter works in place, so each contender is given fresh samples. */
        GstBuffer *buffer = gst_buffer_copy_deep(player->input);

        GST_BUFFER_PTS(buffer) = player->n_buffers++ * 10 * GST_MSECOND;
        if (gst_harness_push(player->harness, buffer) != GST_FLOW_OK)
            g_error("%s failed", GST_OBJECT_NAME(player->harness->element));
    }
}

static void free_player(Contender *contender)
{
    gst_harness_teardown(((Player *)contender)->harness);
    gst_buffer_unref(((Player *)contender)->input);
    g_free(contender);
}

/* Sets @name to @n numbers: @pattern over and over, the later ones divided by @decay. */
static void set_numbers(GstElement *element, const char *name, const gdouble *pattern, guint period,
                        guint n, gdouble decay)
{
    g_auto(GValue) array = G_VALUE_INIT;
    GValue number = G_VALUE_INIT;

    g_value_init(&array, GST_TYPE_ARRAY);
    g_value_init(&number, G_TYPE_DOUBLE);
    for (guint i = 0; i < n; i++) {
        g_value_set_double(&number, pattern[i % period] / pow(decay, i));
        gst_value_array_append_value(&array, &number);
    }
    g_object_set_property(G_OBJECT(element), name, &array);
}

/* The stock element if @backend is NULL; its IIR filter is one of the same order. */
static Contender *player_new(const AudioCase *test, const char *backend)
{
    static const char *const factories[2][2] = {{"audioiirfilter", "audiofirfilter"},
                                                {"delcorebiquad", "delcorefir"}};
    static const gdouble one = 1, section[] = {1, 2, 1, 4, -2, 1};
    g_autoptr(GstElement) element = gst_object_ref_sink(
        gst_element_factory_make(factories[backend != NULL][test->n_taps > 0], NULL));
    g_autofree char *caps = g_strdup_printf(
        "audio/x-raw,format=%s,layout=interleaved,rate=%d,channels=%d,channel-mask=(bitmask)0",
        GST_AUDIO_NE(F32), RATE, test->channels);
    float *samples = g_new(float, FRAMES * test->channels);
    Player *player = g_new0(Player, 1);

    if (backend)
        gst_util_set_object_arg(G_OBJECT(element), "backend", backend);
    if (test->n_taps > 0) {
        set_numbers(element, "kernel", &one, 1, test->n_taps, 1.01);
    } else if (backend) {
        set_numbers(element, "coefficients", section, 6, 6 * test->n_sections, 1);
    } else {
        set_numbers(element, "a", &one, 1, 2 * test->n_sections + 1, 2);
        set_numbers(element, "b", &one, 1, 2 * test->n_sections + 1, 3);
    }
    for (gint i = 0; i < FRAMES * test->channels; i++)
        samples[i] = (float)sin(i * i);
    player->contender = (Contender){play, free_player};
    player->input = gst_buffer_new_wrapped(samples, FRAMES * test->channels * sizeof(float));
    player->harness = gst_harness_new_with_element(element, "sink", "src");
    gst_harness_set_drop_buffers(player->harness, TRUE);
    gst_harness_set_src_caps_str(player->harness, caps);
    play(&player->contender);
    return &player->contender;
}

gboolean bench_run_audio(void)
{
    gboolean all_met = TRUE;

    printf("Microseconds for 10 ms of F32 at 48 kHz; ! misses its target.\n%-24s %8s %8s %8s %9s\n",
           "case", "stock", "cpu", "x stock", "emulator");
    for (const AudioCase *test = cases; test < cases + G_N_ELEMENTS(cases); test++) {
        Contender *contenders[] = {player_new(test, NULL), player_new(test, "cpu"),
                                   player_new(test, "emulator")};
        gdouble times[G_N_ELEMENTS(contenders)];

        bench_race(contenders, G_N_ELEMENTS(contenders), TURN_MS, times);

        const gboolean met = times[0] / times[1] >= test->target;

        printf("%-24s %8.1f %8.1f %7.2fx%c %8.1f\n", test->name, times[0] * 1000 / BATCH,
               times[1] * 1000 / BATCH, times[0] / times[1], met ? ' ' : '!',
               times[2] * 1000 / BATCH);
        all_met &= met;
    }
    return all_met;
}
