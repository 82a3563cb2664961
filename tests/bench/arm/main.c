/* count [--portable] [CASE...]: prints instructions a pixel. It runs under qemu-counter.c. */
#include "tests/bench/arm/cases.h"
#include "tests/bench/arm/counter.h"
#include "tests/bench/yuv-rivals.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OUR_PROPERTIES "backend=cpu n-threads=1"
/* Of each side, for code that takes about a hundred instructions a pixel. */
#define SMALL_FRAME_DIVISOR 3

static guint64 read_counter(void)
{
    static int ends[2];
    guint64 count;

    if (!ends[1] && pipe2(ends, O_NONBLOCK) != 0)
        g_error("no pipe for the counter");
    syscall(SYS_close, COUNTER_REQUEST, ends[1]);
    if (read(ends[0], &count, sizeof count) != sizeof count)
        g_error("no counter answers: use ./run bench arm");
    return count;
}

/* Counts a mean frame of @contender, which has made its first ones already, and frees it. */
static gdouble count_frame(Contender *contender, const BenchCase *test)
{
    g_autoptr(GstCaps) caps = gst_caps_from_string(test->input);
    const guint n_frames = MAX(test->period, 1);
    const guint64 before = read_counter();
    gint width, height;

    for (guint i = 0; i < n_frames; i++)
        contender->step(contender);

    const guint64 count = read_counter() - before;

    contender->free(contender);
    gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &width, "height",
                      G_TYPE_INT, &height, NULL);
    return (gdouble)count / n_frames / width / height;
}

static const char *vary_caps(const char *description, const char *format, gint divisor)
{
    if (!description)
        return NULL;

    g_autoptr(GstCaps) caps = gst_caps_from_string(description);
    GstStructure *structure = gst_caps_get_structure(caps, 0);
    gint width, height;

    gst_structure_get(structure, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
    gst_structure_set(structure, "width", G_TYPE_INT, GST_ROUND_DOWN_2(width / divisor), "height",
                      G_TYPE_INT, GST_ROUND_DOWN_2(height / divisor), NULL);
    if (format)
        gst_structure_set(structure, "format", G_TYPE_STRING, format, NULL);

    g_autofree char *varied = gst_caps_to_string(caps);

    return g_intern_string(varied);
}

static BenchCase make_case(const CountedCase *counted, gboolean is_small)
{
    const char *base = counted->base ? counted->base : counted->name;
    const gint divisor = is_small ? SMALL_FRAME_DIVISOR : 1;
    const BenchCase *found = bench_cases;

    while (found->name && !g_str_equal(found->name, base))
        found++;
    if (!found->name)
        g_error("the benchmark has no case %s", base);

    BenchCase test = *found;

    if (counted->ours)
        test.ours = counted->ours;
    test.input = vary_caps(test.input, counted->from, divisor);
    test.output = vary_caps(test.output, counted->to, divisor);
    if (counted->from || counted->to) {
        test.stock = NULL;
        test.rival = NULL;
    }
    return test;
}

static gdouble count_stock(const CountedCase *counted)
{
    const BenchCase test = make_case(counted, counted->has_slow_stock);

    if (!test.stock)
        return 0;

    g_auto(GStrv) pieces = g_strsplit(test.stock, "n-threads=2", -1);
    g_autofree char *description = g_strjoinv("n-threads=1", pieces);

    return count_frame(contender_new_element(&test, description), &test);
}

static void print_figure(gdouble figure)
{
    if (figure > 0)
        printf(" %8.2f", figure);
    else
        printf(" %8s", "-");
}

static void print_ours(const char *name, gdouble count, gdouble target)
{
    printf("%-18s %8.2f%c", name, count, target > 0 && count > target ? '!' : ' ');
    print_figure(target);
}

static void print_tuned(const CountedCase *counted)
{
    const BenchCase test = make_case(counted, FALSE);
    Contender *ours = contender_new_ours(&test, OUR_PROPERTIES);
    g_autoptr(GstCaps) output = contender_get_output_caps(ours);

    print_ours(counted->name, count_frame(ours, &test), counted->target);
    print_figure(count_stock(counted));
    if (test.rival && test.rival->run)
        print_figure(count_frame(contender_new_rival(&test, output), &test));
    printf("\n");
}

static void print_portable(const CountedCase *counted)
{
    const BenchCase test = make_case(counted, TRUE);

    print_ours(counted->name, count_frame(contender_new_ours(&test, OUR_PROPERTIES), &test),
               counted->portable_target);
    printf("\n");
}

static gboolean check_names(const char *const *names)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (const CountedCase *counted = counted_cases; counted->name; counted++)
        g_ptr_array_add(known, (gpointer)counted->name);
    g_ptr_array_add(known, NULL);
    for (; *names; names++) {
        if (!g_strv_contains((const char *const *)known->pdata, *names)) {
            g_autofree char *list = g_strjoinv(" ", (char **)known->pdata);

            fprintf(stderr, "There is no case %s. The cases: %s\n", *names, list);
            return FALSE;
        }
    }
    return TRUE;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    const gboolean is_portable = g_strcmp0(argv[1], "--portable") == 0;
    const char *const *names = (const char *const *)argv + 1 + is_portable;

    if (!check_names(names))
        return 2;
    gst_init(NULL, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%-18s %8s  %8s", "case", "ours", "target");
    if (!is_portable)
        printf(" %8s%s", "stock", libyuv_preview.run ? "   libyuv" : "");
    printf("\n");
    for (const CountedCase *counted = counted_cases; counted->name; counted++) {
        if (*names ? g_strv_contains(names, counted->name)
                   : !is_portable || counted->portable_target > 0)
            (is_portable ? print_portable : print_tuned)(counted);
    }
    return 0;
}
