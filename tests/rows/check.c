/* Checks every tuned row against its definition. --report lists which code each row runs. */
#include "tests/rows/check.h"

#include "dsp_kernels/host/kernels.h"
#include "tests/rows/orc-watch.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 150
#define GUARD 32

static const struct {
    const char *kernel;
    const RowCase *cases;
} families[] = {
    {"audio", audio_row_cases},
    {"blend", blend_row_cases},
    {"convert", convert_row_cases},
    {"debayer", debayer_row_cases},
    {"deinterlace", deinterlace_row_cases},
    {"deep", deep_row_cases},
    {"denoise", denoise_row_cases},
    {"filter", filter_row_cases},
    {"motion", motion_row_cases},
    {"tensor", tensor_row_cases},
    {"warp", warp_row_cases},
};

struct RowCheck {
    GRand *rand;
    GPtrArray *inputs;
    GPtrArray *outputs; /* of GBytes */
};

typedef struct {
    const DelcoreKernel *kernel;
    const RowCase *row;
} Subject;

gint32 row_check_int(RowCheck *check, gint32 low, gint32 high)
{
    return g_rand_int_range(check->rand, low, high + 1);
}

gint32 row_check_length(RowCheck *check)
{
    return row_check_int(check, 1, row_check_int(check, 0, 15) ? 130 : 2200);
}

static void *take_input(RowCheck *check, gsize n, gsize element_size)
{
    const gsize skew = row_check_int(check, 0, 7) * element_size;
    guint8 *block = g_malloc(skew + n * element_size);

    g_ptr_array_add(check->inputs, block);
    return block + skew;
}

/* One array in four holds only extremes, where overflow hides. */
static gint32 next_value(RowCheck *check, gboolean extreme, gint32 low, gint32 high)
{
    if (extreme)
        return g_rand_boolean(check->rand) ? low : high;
    return row_check_int(check, low, high);
}

guint8 *row_check_bytes(RowCheck *check, gsize n)
{
    const gboolean extreme = row_check_int(check, 0, 3) == 0;
    guint8 *bytes = take_input(check, n, 1);

    for (gsize i = 0; i < n; i++)
        bytes[i] = (guint8)next_value(check, extreme, 0, 255);
    return bytes;
}

gint16 *row_check_words(RowCheck *check, gsize n, gint32 low, gint32 high)
{
    const gboolean extreme = row_check_int(check, 0, 3) == 0;
    gint16 *words = take_input(check, n, sizeof *words);

    for (gsize i = 0; i < n; i++)
        words[i] = (gint16)next_value(check, extreme, low, high);
    return words;
}

void *row_check_output(RowCheck *check, gsize n, gsize element_size)
{
    const gsize before = GUARD + row_check_int(check, 0, 7) * element_size;
    const gsize size = before + n * element_size + GUARD;
    guint8 *block = memset(g_malloc(size), 0xA5, size);

    g_ptr_array_add(check->outputs, g_bytes_new_take(block, size));
    return block + before;
}

static GPtrArray *call_row(const Subject *subject, DelcoreSimd level, guint32 round)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(round);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    RowCheck check = {rand, inputs, g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};

    subject->row->call(&check, subject->kernel->get_rows(level), row_check_length(&check));
    return check.outputs;
}

static gboolean is_replaced_at(const Subject *subject, DelcoreSimd level)
{
    const guint8 *table = subject->kernel->get_rows(level);
    const guint8 *below = subject->kernel->get_rows(level - 1);

    return memcmp(table + subject->row->offset, below + subject->row->offset,
                  sizeof(void (*)(void))) != 0;
}

static void check_row(gconstpointer data)
{
    const Subject *subject = data;

    for (guint32 round = 0; round < ROUNDS; round++) {
        g_autoptr(GPtrArray) expected = call_row(subject, DELCORE_SIMD_NONE, round);

        g_assert_cmpuint(expected->len, >, 0);
        for (DelcoreSimd level = DELCORE_SIMD_ORC; level <= DELCORE_SIMD_NATIVE; level++) {
            if (!is_replaced_at(subject, level))
                continue;

            g_autoptr(GPtrArray) actual = call_row(subject, level, round);

            for (guint i = 0; i < expected->len; i++)
                if (!g_bytes_equal(expected->pdata[i], actual->pdata[i]))
                    g_error("output %u differs at level %d in round %u", i, level, round);
        }
    }
}

static const char *describe_code(const Subject *subject)
{
    if (is_replaced_at(subject, DELCORE_SIMD_NATIVE))
        return "native";
    return is_replaced_at(subject, DELCORE_SIMD_ORC) ? "orc" : "c";
}

/* In a process of its own, since Orc compiles a function only for the first row that calls it. */
static gboolean report_row(const Subject *subject, const char *name)
{
    const pid_t child = fork();
    int status;

    if (child != 0)
        return child > 0 && waitpid(child, &status, 0) == child && status == 0;
    for (guint32 round = 0; round < ROUNDS / 5; round++)
        g_ptr_array_unref(call_row(subject, DELCORE_SIMD_NATIVE, round));
    printf("%-36s %s%s\n", name, describe_code(subject), orc_watch_describe());
    _exit(fflush(stdout) != 0);
}

int main(int argc, char **argv)
{
    const gboolean reports = argc == 2 && g_str_equal(argv[1], "--report");
    gboolean has_reported = TRUE;

    if (!reports)
        g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(families); i++) {
        for (const RowCase *row = families[i].cases; row->name; row++) {
            g_autofree Subject *subject = g_new(Subject, 1);
            g_autofree char *path = g_strdup_printf("/%s/%s", families[i].kernel, row->name);

            *subject = (Subject){delcore_kernel_find(families[i].kernel), row};
            if (reports)
                has_reported &= report_row(subject, path + 1);
            else if (g_str_equal(describe_code(subject), "c"))
                printf("# %s has no tuned form here\n", path + 1);
            else
                g_test_add_data_func_full(path, g_steal_pointer(&subject), check_row, g_free);
        }
    }
    return reports ? !has_reported : g_test_run();
}
