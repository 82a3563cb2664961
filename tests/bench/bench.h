/* Speed against the stock elements and other libraries, as ratios from one run. */
#pragma once

#include <gst/video/video.h>

#define BENCH_RING 4

typedef struct {
    const char *name;
    void (*run)(const GstVideoFrame *input, GstVideoFrame *output);
} BenchRival;

typedef struct {
    const char *name;
    const char *input, *output; /* caps; no output caps leaves the choice to the element */
    const char *stock;          /* a launch line, or NULL */
    const char *ours;           /* elements and their properties, but for the back end */
    gdouble target;             /* for cpu, times stock; 0 for none */

    const BenchRival *rival;      /* met by cpu on one thread; or NULL */
    const char *rival_properties; /* that make ours do the same work */
    gdouble rival_target;

    guint n_inputs;                       /* of an element with request pads; else 0 */
    void (*arrange)(GstElement *element); /* sets those pads up */
    gboolean in_emulator_mean;
    guint period; /* frames after which its work repeats, if they differ */
} BenchCase;

/* Ends with an empty case. */
extern const BenchCase bench_cases[];

/* Gives a delcorekernel what `delcore kernel new` writes. */
void bench_use_example_kernel(GstElement *element);

/* For a compositor: four inputs in quarters, and a second input half over the first. */
void bench_arrange_mosaic(GstElement *element);
void bench_arrange_fade(GstElement *element);
/* Gives each frame the same caption, as a meta or through overlaycomposition's signal. */
void bench_arrange_caption(GstElement *element);
/* For a 1080p chain with a delcoreoverlay named "overlay": something moves, and a clock ticks. */
void bench_arrange_recorder(GstElement *element);
/* Gives each frame ten regions that move. */
void bench_arrange_detections(GstElement *element);

/* Something that makes one frame after another. */
typedef struct Contender Contender;
struct Contender {
    void (*step)(Contender *contender);
    void (*free)(Contender *contender);
};

/* A ring of buffers with real video if DELCORE_TEST_DATA has it, else a generated picture. */
GstSample *const *bench_get_content(const char *caps);

/* Takes frames from the pool that @description proposes; its sink holds the last three. */
Contender *contender_new_element(const BenchCase *test, const char *description);
/* The same for our elements, each of which is given @properties too. */
Contender *contender_new_ours(const BenchCase *test, const char *properties);
GstCaps *contender_get_output_caps(const Contender *contender);
gsize contender_get_output_size(const Contender *contender);

/* These write to a ring of four. */
Contender *contender_new_rival(const BenchCase *test, GstCaps *output_caps);
Contender *contender_new_copy(gsize input_size, gsize output_size);

/* The contenders, some of which may be NULL, take turns. Gives each one's median time for a
 * frame in milliseconds, or 0, and frees them. */
void bench_race(Contender **contenders, guint n, gdouble turn_ms, gdouble *times);

/* Makes races count the process's CPU time, which other load disturbs less. */
void bench_use_cpu_time(void);

/* Each prints its report and returns whether its targets are met. */
gboolean bench_run_audio(void);
gboolean bench_run_sweep(void);
gboolean bench_run_scaling(void);
gboolean bench_run_foreign(void);
gboolean bench_run_sizes(void);
gboolean bench_run_memory(void);
