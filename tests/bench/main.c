#include "tests/bench/bench.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>

#define TURN_MS 60
#define EMULATOR_MEAN_TARGET 2.5

typedef enum {
    COPY,
    STOCK,
    CPU,
    EMULATOR,
    RIVAL,
    ONE_THREAD,
    N_CONTENDERS
} Place;

static const struct {
    const char *name;
    gboolean (*run)(void);
} reports[] = {{"audio", bench_run_audio},     {"sweep", bench_run_sweep},
               {"scaling", bench_run_scaling}, {"foreign", bench_run_foreign},
               {"sizes", bench_run_sizes},     {"memory", bench_run_memory}};

static Contender *new_ours(const BenchCase *test, const char *backend, const char *more)
{
    g_autofree char *properties = g_strjoin(" ", backend, more, NULL);

    return contender_new_ours(test, properties);
}

static void time_case(const BenchCase *test, gdouble *times)
{
    const gsize input_size =
        gst_buffer_get_size(gst_sample_get_buffer(bench_get_content(test->input)[0]));
    Contender *contenders[N_CONTENDERS] = {0};

    contenders[CPU] = new_ours(test, "backend=cpu", NULL);
    contenders[EMULATOR] = new_ours(test, "backend=emulator", NULL);
    contenders[ONE_THREAD] = new_ours(test, "backend=cpu n-threads=1", test->rival_properties);
    contenders[COPY] = contender_new_copy(input_size * MAX(test->n_inputs, 1),
                                          contender_get_output_size(contenders[CPU]));
    if (test->stock)
        contenders[STOCK] = contender_new_element(test, test->stock);
    if (test->rival && test->rival->run) {
        g_autoptr(GstCaps) caps = contender_get_output_caps(contenders[CPU]);

        contenders[RIVAL] = contender_new_rival(test, caps);
    }
    bench_race(contenders, N_CONTENDERS, TURN_MS, times);
}

/* Prints a time, how many times faster than @other it is, and a mark if that misses @target. */
static gboolean print_ratio(gdouble time, gdouble other, gdouble target)
{
    const gboolean met = other == 0 || other / time >= target;

    printf(" %8.3f", time);
    if (other > 0)
        printf(" %6.2fx%c", other / time, met ? ' ' : '!');
    else
        printf("%9s", "");
    return met;
}

static gboolean print_case(const BenchCase *test, const gdouble *times)
{
    printf("%-18s %7.3f %8.3f", test->name, times[COPY], times[STOCK]);

    gboolean met = print_ratio(times[CPU], times[STOCK], test->target);

    print_ratio(times[EMULATOR], times[STOCK], 0);
    met &= print_ratio(times[ONE_THREAD], times[RIVAL], test->rival_target);
    if (times[RIVAL] > 0)
        printf(" %s %.3f", test->rival->name, times[RIVAL]);
    else if (test->rival)
        printf(" skipped: built without %s", test->rival->name);
    printf("\n");
    return met;
}

static gboolean run_cases(const char *const *names)
{
    gdouble log_sum = 0;
    guint n_in_mean = 0, n_run = 0;
    gboolean met = TRUE;

    for (const BenchCase *test = bench_cases; test->name; test++) {
        gdouble times[N_CONTENDERS];

        if (*names && !g_strv_contains(names, test->name))
            continue;
        if (n_run++ == 0)
            printf("Milliseconds for a frame, and times as fast; ! misses its target.\n"
                   "%-18s %7s %8s %8s %8s %8s %8s %8s %8s\n",
                   "case", "copy", "stock", "cpu", "x stock", "emulator", "x stock", "1 thread",
                   "x rival");
        time_case(test, times);
        met &= print_case(test, times);
        if (test->in_emulator_mean) {
            log_sum += log(times[STOCK] / times[EMULATOR]);
            n_in_mean++;
        }
    }
    if (n_in_mean > 1) {
        printf("The emulator's geometric mean over %u conversions: %.2f times stock\n", n_in_mean,
               exp(log_sum / n_in_mean));
        met &= exp(log_sum / n_in_mean) >= EMULATOR_MEAN_TARGET;
    }
    return met;
}

static GStrv list_names(void)
{
    GPtrArray *names = g_ptr_array_new();

    for (const BenchCase *test = bench_cases; test->name; test++)
        g_ptr_array_add(names, g_strdup(test->name));
    for (gsize i = 0; i < G_N_ELEMENTS(reports); i++)
        g_ptr_array_add(names, g_strdup(reports[i].name));
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

int main(int argc, char **argv)
{
    g_auto(GStrv) known = list_names();
    g_autofree char *list = g_strjoinv(" ", known);

    gst_init(&argc, &argv);
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* Stock elements without a pool would otherwise pay for fresh pages on every frame. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);

    const char *const *names = (const char *const *)argv + 1;

    if (g_strcmp0(*names, "--cpu-time") == 0) {
        bench_use_cpu_time();
        names++;
    }
    for (const char *const *name = names; *name; name++) {
        if (!g_strv_contains((const char *const *)known, *name)) {
            fprintf(stderr, "Usage: ./run bench [--cpu-time] [NAME...]\nNames: %s\n", list);
            return 2;
        }
    }

    gboolean met = run_cases(names);

    for (gsize i = 0; i < G_N_ELEMENTS(reports); i++)
        if (g_strv_contains(names, reports[i].name))
            met &= reports[i].run();
    if (!met)
        printf("Some targets were missed in this run.\n");
    return 0;
}
