#include "tests/bench/bench.h"

#include <stdlib.h>
#include <time.h>

#define ROUNDS 7

static clockid_t clock_in_use = CLOCK_MONOTONIC;

void bench_use_cpu_time(void)
{
    clock_in_use = CLOCK_PROCESS_CPUTIME_ID;
}

static gdouble now_ms(void)
{
    struct timespec now;

    clock_gettime(clock_in_use, &now);
    return (gdouble)now.tv_sec * 1e3 + (gdouble)now.tv_nsec / 1e6;
}

static gdouble take_turn(Contender *contender, gdouble turn_ms)
{
    const gdouble start = now_ms();
    gdouble elapsed;
    guint frames = 0;

    do {
        contender->step(contender);
        frames++;
        elapsed = now_ms() - start;
    } while (elapsed < turn_ms);
    return elapsed / frames;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const gdouble *)a > *(const gdouble *)b) -
           (*(const gdouble *)a < *(const gdouble *)b);
}

void bench_race(Contender **contenders, guint n, gdouble turn_ms, gdouble *times)
{
    g_autofree gdouble *rounds = g_new0(gdouble, (gsize)n * ROUNDS);

    for (guint round = 0; round < ROUNDS; round++)
        for (guint i = 0; i < n; i++)
            if (contenders[i])
                rounds[i * ROUNDS + round] = take_turn(contenders[i], turn_ms);
    for (guint i = 0; i < n; i++) {
        qsort(&rounds[i * ROUNDS], ROUNDS, sizeof *rounds, compare_times);
        times[i] = rounds[i * ROUNDS + ROUNDS / 2];
        if (contenders[i])
            contenders[i]->free(contenders[i]);
    }
}
