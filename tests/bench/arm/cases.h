/* What `./run bench arm` counts. */
#pragma once

#include "tests/bench/bench.h"

/* One of bench_cases, or a variation on it. Targets are instructions a pixel; 0 is none. */
typedef struct {
    const char *name;
    gdouble target;
    gdouble portable_target; /* puts the case in the table of portable C too */
    const char *base;        /* the name in bench_cases, if it is another */
    const char *ours;        /* in place of the base's */
    const char *from, *to;   /* formats in place of the base's, which leave it without rivals */
    gboolean has_slow_stock; /* which is then counted on a smaller frame */
} CountedCase;

/* Ends with an empty case. */
extern const CountedCase counted_cases[];
