/* Looks for cliffs: among formats and methods, among sizes, and in memory over time. */
#include "tests/bench/bench.h"

#include <delcore/video.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#define SHORT_TURN_MS 3
#define LONG_TURN_MS 30
#define CLOSE_RATIO 1.2
#define MIB (1024.0 * 1024)

typedef struct {
    char name[64];
    gdouble stock_ms, our_ms, copy_ms;
} Result;

static char *video_caps(const char *format, gint width, gint height)
{
    return g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d", format, width, height);
}

static gdouble ratio_of(const Result *result)
{
    return result->stock_ms / result->our_ms;
}

static Result race(const char *name, const BenchCase *test, gdouble turn_ms)
{
    Contender *contenders[] = {test->stock ? contender_new_element(test, test->stock) : NULL,
                               contender_new_element(test, test->ours), NULL};
    const gsize input_size =
        gst_buffer_get_size(gst_sample_get_buffer(bench_get_content(test->input)[0]));
    gdouble times[G_N_ELEMENTS(contenders)];
    Result result;

    if (turn_ms >= LONG_TURN_MS)
        contenders[2] = contender_new_copy(input_size, contender_get_output_size(contenders[1]));
    bench_race(contenders, G_N_ELEMENTS(contenders), turn_ms, times);
    result = (Result){.stock_ms = times[0], .our_ms = times[1], .copy_ms = times[2]};
    g_strlcpy(result.name, name, sizeof result.name);
    return result;
}

/* Takes the caps. A short turn cannot decide a close race, so that is run again with long ones. */
static Result compare(const char *name, char *input, char *output, const char *stock,
                      const char *properties, gdouble turn_ms)
{
    g_autofree char *ours = g_strconcat("delcoreconvert backend=cpu ", properties, NULL);
    const BenchCase test = {name, input, output, stock, ours, .target = 1};
    Result result = race(name, &test, turn_ms);

    if (turn_ms < LONG_TURN_MS && ratio_of(&result) < CLOSE_RATIO)
        result = race(name, &test, LONG_TURN_MS);
    g_free(input);
    g_free(output);
    return result;
}

/* Not M420, nor what is newer than this GStreamer. */
static gboolean is_stock(DelcoreFormat format)
{
    return gst_video_format_from_string(delcore_format_get_name(format)) !=
           GST_VIDEO_FORMAT_UNKNOWN;
}

/* DELCORE_BENCH_ONLY is a regular expression for the names of the cases to run. */
static gboolean is_wanted(const char *name)
{
    const char *pattern = g_getenv("DELCORE_BENCH_ONLY");

    return !pattern || g_regex_match_simple(pattern, name, 0, 0);
}

static void add_pair(GArray *results, const char *input, const char *output, gint width,
                     gint height)
{
    g_autofree char *name = g_strdup_printf("%s to %s at %dx%d", input, output, width, height);

    if (!is_wanted(name))
        return;

    const Result result =
        compare(name, video_caps(input, width, height), video_caps(output, width, height),
                "videoconvert n-threads=2", "", SHORT_TURN_MS);

    g_array_append_val(results, result);
}

static void try_pairs(GArray *results, gint width, gint height)
{
    for (DelcoreFormat from = 0; delcore_format_get_name(from); from++)
        for (DelcoreFormat to = 0; delcore_format_get_name(to); to++)
            if (from != to && is_stock(from) && is_stock(to))
                add_pair(results, delcore_format_get_name(from), delcore_format_get_name(to), width,
                         height);
}

static void try_foreign_formats(GArray *results, gint width, gint height)
{
    static const char *const usual[] = {"I420", "NV12", "BGRx"};
    GEnumClass *all = g_type_class_ref(GST_TYPE_VIDEO_FORMAT);
    DelcoreFormat own;

    for (guint i = 0; i < all->n_values; i++) {
        const GstVideoFormatInfo *format = gst_video_format_get_info(all->values[i].value);

        if (!format->unpack_func || !format->pack_func ||
            delcore_format_from_name(format->name, &own))
            continue;
        for (gsize k = 0; k < G_N_ELEMENTS(usual); k++)
            add_pair(results, format->name, usual[k], width, height);
        for (gsize k = 0; k < G_N_ELEMENTS(usual); k++)
            add_pair(results, usual[k], format->name, width, height);
    }
    g_type_class_unref(all);
}

static void try_scaling(GArray *results, gint width, gint height)
{
    static const char *const methods[] = {"nearest-neighbour", "bilinear",  "4-tap",
                                          "lanczos",           "bilinear2", "catrom"};
    static const gint percentages[] = {20, 50, 67, 150};

    for (DelcoreFormat format = 0; delcore_format_get_name(format); format++) {
        const char *input = delcore_format_get_name(format);

        for (gsize i = 0; is_stock(format) && i < G_N_ELEMENTS(methods) * G_N_ELEMENTS(percentages);
             i++) {
            const gint percent = percentages[i % G_N_ELEMENTS(percentages)];
            const char *nick = methods[i / G_N_ELEMENTS(percentages)];
            g_autofree char *method = g_strconcat("add-borders=false method=", nick, NULL);
            g_autofree char *stock = g_strconcat("videoscale n-threads=2 ", method, NULL);
            g_autofree char *name =
                g_strdup_printf("%s %s to %d%% of %dx%d", input, nick, percent, width, height);

            if (!is_wanted(name))
                continue;

            const Result result =
                compare(name, video_caps(input, width, height),
                        video_caps(input, width * percent / 100, height * percent / 100), stock,
                        method, SHORT_TURN_MS);

            g_array_append_val(results, result);
        }
    }
}

static gint compare_ratios(gconstpointer a, gconstpointer b)
{
    return (ratio_of(a) > ratio_of(b)) - (ratio_of(a) < ratio_of(b));
}

static void print_result(const Result *result)
{
    printf("%-48s stock %7.3f ms, cpu %7.3f ms, %5.2f times", result->name, result->stock_ms,
           result->our_ms, ratio_of(result));
    if (result->copy_ms > 0)
        printf("; copy %.3f ms", result->copy_ms);
    printf("\n");
}

static gboolean sweep(void (*try_size)(GArray *results, gint width, gint height))
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(Result));
    guint slower = 0;

    try_size(results, 1920, 1080);
    /* Stock videoconvert can crash on 4:2:2 of an odd width. */
    try_size(results, 1278, 719);
    if (results->len == 0)
        g_error("no case matches DELCORE_BENCH_ONLY");
    g_array_sort(results, compare_ratios);
    for (guint i = 0; i < results->len; i++) {
        const Result *result = &g_array_index(results, Result, i);

        slower += ratio_of(result) < 1;
        if (i < 10 || ratio_of(result) < 1 || g_getenv("DELCORE_BENCH_ONLY"))
            print_result(result);
    }
    printf("%u of %u cases are slower than stock; the median is %.1f times\n", slower, results->len,
           ratio_of(&g_array_index(results, Result, results->len / 2)));
    return slower == 0;
}

gboolean bench_run_sweep(void)
{
    return sweep(try_pairs);
}

gboolean bench_run_scaling(void)
{
    return sweep(try_scaling);
}

gboolean bench_run_foreign(void)
{
    return sweep(try_foreign_formats);
}

/* Returns whether small frames keep up with @stock, and 8K with 1080p. */
static gboolean check_filter_sizes(const char *ours, const char *stock, const char *format)
{
    static const gint sizes[][2] = {{320, 240}, {1920, 1080}, {7680, 4320}};
    g_autofree char *description = g_strconcat(ours, " backend=cpu", NULL);
    gdouble times[G_N_ELEMENTS(sizes)][2];

    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree char *caps = video_caps(format, sizes[i][0], sizes[i][1]);
        const BenchCase test = {.input = caps};
        Contender *contenders[] = {i == 0 ? contender_new_element(&test, stock) : NULL,
                                   contender_new_element(&test, description)};

        bench_race(contenders, 2, 60, times[i]);
    }

    Result small = {.stock_ms = times[0][0], .our_ms = times[0][1]};
    const gdouble slowdown = times[2][1] / 16 / times[1][1];

    g_snprintf(small.name, sizeof small.name, "%s, %s at 320x240", ours, format);
    print_result(&small);
    printf("    a pixel takes %.2f times as long at 8K as at 1080p\n", slowdown);
    return ratio_of(&small) >= 1 && slowdown <= 1.5;
}

gboolean bench_run_sizes(void)
{
    static const char *const pairs[][2] = {
        {"NV12", "BGRx"}, {"I420", "BGRx"}, {"BGRx", "NV12"}, {"YUY2", "NV12"}};
    gboolean met = TRUE;

    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const char *from = pairs[i][0], *to = pairs[i][1];
        g_autofree char *name = g_strdup_printf("%s to %s at 320x240", from, to);
        const Result small = compare(name, video_caps(from, 320, 240), video_caps(to, 320, 240),
                                     "videoconvert", "", 30);
        const Result hd =
            compare(name, video_caps(from, 1920, 1080), video_caps(to, 1920, 1080), NULL, "", 60);
        const Result huge =
            compare(name, video_caps(from, 7680, 4320), video_caps(to, 7680, 4320), NULL, "", 60);

        print_result(&small);
        printf("    a pixel takes %.2f times as long at 8K as at 1080p; to copy, %.2f\n",
               huge.our_ms / 16 / hd.our_ms, huge.copy_ms / 16 / hd.copy_ms);
        met &= ratio_of(&small) >= 1 && huge.our_ms / 16 <= 1.5 * hd.our_ms;
    }
    met &= check_filter_sizes("delcoremedian filtersize=9", "videomedian filtersize=9", "I420");
    met &= check_filter_sizes("delcoreblur", "gaussianblur", "AYUV");
    return met;
}

static gdouble resident_mib(void)
{
    g_autofree char *text = NULL;

    /* Or memory that was freed earlier would hide what is allocated now. */
    malloc_trim(0);
    g_file_get_contents("/proc/self/smaps_rollup", &text, NULL, NULL);

    /* The proportional size counts a page once, however many mappings it has. */
    const char *field = text ? strstr(text, "\nPss:") : NULL;

    return field ? g_ascii_strtod(field + strlen("\nPss:"), NULL) / 1024 : 0;
}

gboolean bench_run_memory(void)
{
    const BenchCase *test = &bench_cases[0];
    const gsize input_size =
        gst_buffer_get_size(gst_sample_get_buffer(bench_get_content(test->input)[0]));
    gboolean met = TRUE;

    for (gint i = 0; i < 2; i++) {
        const char *description =
            i ? "delcoreconvert backend=cpu" : "delcoreconvert backend=emulator";
        const gdouble before = resident_mib();
        Contender *contender = contender_new_element(test, description);
        const gdouble pools =
            (gdouble)(BENCH_RING * (input_size + contender_get_output_size(contender))) / MIB;
        gdouble early = 0;

        for (gint frame = 0; frame < 10000; frame++) {
            contender->step(contender);
            if (frame == 100)
                early = resident_mib() - before - pools;
        }

        const gdouble late = resident_mib() - before - pools;

        printf("%-32s beyond its pools: %.1f MiB after 100 frames, %.1f after 10,000\n",
               description, early, late);
        met &= late < 16 && late - early < 0.5;
        contender->free(contender);
    }
    return met;
}
