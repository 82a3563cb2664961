/* A pipeline around a subject, and all that has come out of it. */
#pragma once

#include "tests/faults/source.h"
#include "tests/support/descriptors.h"

#define MAX_SINKS 3

typedef struct {
    /* A gst-launch line in which each SOURCE, SUBJECT and SINK is replaced. Subjects are named
     * subject0, subject1 and so on. NULL for "SOURCE ! SUBJECT ! SINK". */
    const char *graph;
    const char *properties; /* more of each subject's */
    Script script;

    /* The sinks. */
    gboolean takes_metas; /* for video and cropping */
    gboolean holds;       /* every buffer; else it overwrites each with @poison */
    guint8 poison;
    guint max_ahead; /* if not 0, it waits while so many records have not been taken */
    const GstAllocationParams *params; /* that it asks for, or NULL */
    guint min_buffers;
    guint max_buffers; /* if not 0 it offers a pool, and lets its buffers go at a flush or stop */
} Scene;

typedef struct {
    guint64 digest; /* of its size, samples and regions, whatever its layout */
    GstClockTime time;
    gsize size;
    GstCaps *caps;
    GstBuffer *buffer; /* if the sink holds it */
} Record;

typedef struct Run Run;

typedef struct {
    Run *run;
    GArray *records; /* since the stream's start or the last flush */
    gboolean has_ended;
} Sink;

/* The lock guards what streaming threads write: the sinks and the messages. */
struct Run {
    Case which;
    Scene scene;
    GstElement *pipeline;
    GstElement *subject; /* the first */
    guint n_subjects, n_sinks;

    GMutex lock;
    GCond changed;
    Sink sinks[MAX_SINKS];
    GPtrArray *warnings;
    char *error;             /* the first */
    gboolean is_interrupted; /* by a seek or a change of state, for which no sink may wait */
};

Run *run_new(Case which, const Scene *scene);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* A new branch, from a line like the scene's. Its state follows the pipeline's. */
void run_add_branch(Run *run, const char *tee, const char *graph);
/* NULL also forgets the records and the error. */
void run_set_state(Run *run, GstState state);
void run_seek(Run *run, guint frame);
/* Sets "property=value" on the element of that name. */
void run_set(Run *run, const char *element, const char *setting);

/* Until each sink has @count records or has ended; FALSE after an error. A hang fails the test. */
gboolean run_wait(Run *run, guint count);
#define TO_THE_END G_MAXUINT

/* Plays to the end or to an error, and stays there. */
Run *run_try(Case which, const Scene *scene);
/* The same, which must give each sink every frame, with no error. */
Run *run_play(Case which, const Scene *scene);
/* What @script must give: the subject alone, on one CPU thread, with plain memory and layout. */
Run *run_play_reference(Case which, const Script *script, const char *properties);

/* Takes the first sink's records so far. */
GArray *run_take_records(Run *run);
#define RECORD(records, index) (&g_array_index(records, Record, index))
guint64 digest_buffer(GstBuffer *buffer, const GstCaps *caps);

/* Each of @actual's sinks has what @expected's first one has. */
void run_assert_same(const Run *expected, const Run *actual, const char *context);
/* Plays @scene, which must give the reference's frames. */
Run *run_play_and_compare(Case which, const Scene *scene);

guint run_count_warnings(Run *run, const char *words);
void run_assert_error(const Run *run, const char *words);

/* DELCORE_EMULATOR becomes "strict," and these. */
void set_emulator_options(const char *format, ...) G_GNUC_PRINTF(1, 2);
