/* The one table of elements that every fault test goes over. */
#pragma once

#include "tests/support/element.h"

typedef enum {
    VIDEO = 1 << 0,
    BAYER = 1 << 1,
    AUDIO = 1 << 2,
    PICTURES = VIDEO | BAYER,
    ANY_MEDIUM = PICTURES | AUDIO,

    STATEFUL = 1 << 3,      /* its output depends on earlier frames */
    IN_PLACE = 1 << 4,      /* it passes on the buffers that it is given */
    MOVES = 1 << 5,         /* things are elsewhere in its output than in its input */
    MIXES = 1 << 6,         /* it is given two inputs, and makes new buffers with no metas */
    USER_CODE = 1 << 7,     /* after a timeout it may not run on the CPU */
    HAS_TEXT = 1 << 8,      /* which it copies to the device once, and counts */
    FORKS = 1 << 9,         /* it is given a second output, which nothing looks at */
    TENSORS = 1 << 15,      /* its output is no picture, and comes from its own pool alone */
    KEEPS_FIELDS = 1 << 16, /* it takes interlaced video, and gives the same */
    DEINTERLACES = 1 << 17, /* it takes fields, and holds a frame back */
    FOUR_PLANES = 1 << 18,  /* the library takes its picture as two frames, and copies each */
} Trait;

typedef struct {
    const char *element;
    const char *settings; /* with which, and the usual one, it works on every frame */
    /* One setting as it is and as it becomes while playing: neutral, if the element can be. */
    const char *usual, *changed;
    Trait traits;
    const char *output; /* fields that its output must have, or NULL */
} Subject;

extern const Subject subjects[];
extern const guint n_subjects;

/* Call once, before any subject is made. */
void subjects_prepare(void);

/* The first line for @element, or NULL. */
const Subject *subject_find(const char *element);

/* For a gst-launch line; free with g_free. */
char *subject_describe(const Subject *subject);

typedef struct {
    const Subject *subject;
    const char *backend;
    gboolean is_emulated;
} Case;

/* The case behind the index of a test that was added by the next function. */
Case case_of(gint index);

/* The full count of a long test is for the first subject, or for all with DELCORE_TEST_FULL=1. */
guint case_count(Case which, guint full, guint brief);

typedef enum {
    ON_EMULATOR = 1 << 0,
    ON_CPU = 1 << 1,
    ON_BOTH = ON_EMULATOR | ON_CPU,
} Backends;

typedef struct {
    Suite *suite;
    TCase **cases; /* by index, and named like "delcoreblur-cpu" */
} Cases;

Cases *cases_new(const char *name);
/* Frees @cases. */
Suite *cases_finish(Cases *cases);
gboolean case_applies(gint index, Trait any_of, Trait none_of, Backends backends);

/* Adds @test for each subject that has one of the traits @any_of and none of @none_of. */
#define ADD_FOR_SUBJECTS(all, test, any_of, none_of, backends)                                     \
    for (gint i = 0; i < (gint)n_subjects * TEST_N_BACKENDS; i++)                                  \
        if (case_applies(i, any_of, none_of, backends))                                            \
    tcase_add_loop_test((all)->cases[i], test, i, i + 1)
