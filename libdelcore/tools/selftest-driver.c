/* The checks that need only the test programs, so that they run with a board's own firmware. */
#include "dsp_kernels/programs/programs.h"
#include "libdelcore/device/private.h"
#include "libdelcore/tools/selftest.h"

#include <linux/delcore30m.h>
#include <string.h>

#define FIBONACCI_RESULT 1788967197u
/* A board's program writes this much, though its manual says 16 KiB. */
#define FIBONACCI_SCRATCH_SIZE 65536

/* The image is two tiles wide, so that rows are gathered with a stride. */
#define TILE_BYTES 864u
#define TILE_ROWS 64u
#define N_TILES 32u
#define IMAGE_SIZE (N_TILES * TILE_BYTES * TILE_ROWS)
#define INVERSION_ROUNDS 4
/* Both addresses increment, in beats of 8 bytes. */
#define CCR_8_BYTE_BEATS (7u | 7u << 14)

/* A job and all that it needs. */
typedef struct {
    DelcoreDevice *device;
    DelcoreResource *cores, *channels;
    guint core;
    guint n_buffers;
    DelcoreBuffer *buffers[INVERSION_ARGUMENTS];
    guint32 *words[INVERSION_ARGUMENTS];
    DelcoreJob *job;
} Rig;

static void rig_clear(Rig *rig)
{
    delcore_job_free(rig->job);
    delcore_resource_free(rig->channels);
    delcore_resource_free(rig->cores);
    for (guint i = 0; i < rig->n_buffers; i++)
        delcore_buffer_unref(rig->buffers[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

static gboolean rig_load(Rig *rig, const Selftest *test, const char *program, guint n_cores,
                         GError **error)
{
    g_autofree char *path = test->firmware_folder
                                ? g_strdup_printf("%s/%s.fw.bin", test->firmware_folder, program)
                                : NULL;
    g_autoptr(DelcoreFirmware) firmware = path
                                              ? delcore_firmware_new_from_file(path, error)
                                              : delcore_firmware_find(test->device, program, error);

    rig->device = test->device;
    rig->cores = firmware ? delcore_resource_request_cores(test->device, n_cores, error) : NULL;
    if (!rig->cores)
        return FALSE;
    rig->core = g_bit_nth_lsf(delcore_resource_get_mask(rig->cores), -1);
    return delcore_resource_load_firmware(rig->cores, firmware, error);
}

/* Appends a zeroed argument. */
static gboolean rig_add(Rig *rig, DelcoreMemoryType type, gsize size, GError **error)
{
    DelcoreBuffer *buffer = delcore_buffer_new(rig->device, type, rig->core, size, error);

    if (!buffer)
        return FALSE;
    rig->buffers[rig->n_buffers] = buffer;

    guint32 *words = rig->words[rig->n_buffers++] = delcore_buffer_map(buffer, error);

    if (words)
        memset(words, 0, delcore_buffer_get_size(buffer));
    return words != NULL;
}

static gboolean rig_create_job(Rig *rig, guint n_inputs, GError **error)
{
    rig->job =
        delcore_job_new(rig->cores, rig->channels, rig->buffers, n_inputs, rig->buffers + n_inputs,
                        rig->n_buffers - n_inputs, DELCORE_JOB_NONE, error);
    return rig->job != NULL;
}

static gboolean expect(guint32 got, guint32 wanted, const char *what, GError **error)
{
    if (got != wanted)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED, "%s is 0x%08X, not 0x%08X", what,
                    got, wanted);
    return got == wanted;
}

gboolean selftest_sum(const Selftest *test, guint n_cores, G_GNUC_UNUSED Throughput *throughput,
                      GError **error)
{
    static const guint32 terms[] = {0x12345678, 0x01010101, 0xFFFFFFFE, 5};
    g_auto(Rig) rig = {0};

    if (!rig_load(&rig, test, "sum", n_cores, error) ||
        !rig_add(&rig, DELCORE_MEMORY_XYRAM, sizeof terms, error) ||
        !rig_add(&rig, DELCORE_MEMORY_XYRAM, sizeof terms, error) ||
        !rig_create_job(&rig, 1, error))
        return FALSE;
    memcpy(rig.words[0], terms, sizeof terms);
    return delcore_job_enqueue(rig.job, error) &&
           delcore_job_wait(rig.job, test->timeout_ms, error) &&
           expect(rig.words[1][0], 0x13355779, "the first sum", error) &&
           expect(rig.words[1][1], n_cores > 1 ? 3 : 0, "the second sum", error);
}

gboolean selftest_cancel(const Selftest *test, guint n_cores, G_GNUC_UNUSED Throughput *throughput,
                         GError **error)
{
    g_auto(Rig) rig = {0};
    g_autoptr(GError) ending = NULL;

    if (!rig_load(&rig, test, "fibonacci", n_cores, error) ||
        !rig_add(&rig, DELCORE_MEMORY_XYRAM, 4, error) ||
        !rig_add(&rig, DELCORE_MEMORY_XYRAM, 4, error) ||
        !rig_add(&rig, DELCORE_MEMORY_XYRAM, FIBONACCI_SCRATCH_SIZE, error) ||
        !rig_create_job(&rig, 0, error) || !delcore_job_enqueue(rig.job, error))
        return FALSE;
    for (gint waited = 0; waited < test->timeout_ms; waited++)
        if (g_atomic_int_get(rig.words[0]) >= 2 || delcore_job_wait_for_any(&rig.job, 1, 1) == 0)
            break;
    if (!delcore_job_cancel(rig.job, error))
        return FALSE;
    if (delcore_job_wait(rig.job, test->timeout_ms, &ending))
        g_set_error(&ending, DELCORE_ERROR, DELCORE_ERROR_FAILED,
                    "the endless job ended by itself");
    if (ending->code != DELCORE_ERROR_CANCELLED) {
        g_propagate_error(error, g_steal_pointer(&ending));
        return FALSE;
    }

    guint32 count = rig.words[0][0];

    g_usleep(20000);
    return expect(rig.words[1][0], FIBONACCI_RESULT, "the Fibonacci number", error) &&
           expect(g_atomic_int_get(rig.words[0]), count, "the stopped core's counter", error);
}

static guint32 pattern(const Rig *rig, guint32 index)
{
    return (index + rig->core) * 2654435761u;
}

static void write_descriptors(struct sdma_descriptor *descriptors)
{
    for (guint32 i = 0; i < N_TILES; i++)
        descriptors[i] = (struct sdma_descriptor){
            .a0e = i / 2 * 2 * TILE_BYTES * TILE_ROWS + i % 2 * TILE_BYTES,
            .astride = 2 * TILE_BYTES,
            .bcnt = TILE_ROWS,
            .ccr = CCR_8_BYTE_BEATS,
            .asize = TILE_BYTES,
            .type = SDMA_DESCRIPTOR_E1I1,
            .a_init = i + 1 < N_TILES ? (i + 1) * sizeof *descriptors : 0,
        };
}

static gboolean prepare_inversion(Rig *rig, const Selftest *test, GError **error)
{
    static const struct {
        DelcoreMemoryType type;
        gsize size;
    } arguments[INVERSION_ARGUMENTS] = {
        [INVERSION_SOURCE] = {DELCORE_MEMORY_SYSTEM, IMAGE_SIZE},
        [INVERSION_TILE_0] = {DELCORE_MEMORY_XYRAM, TILE_BYTES * TILE_ROWS},
        [INVERSION_CHANNELS] = {DELCORE_MEMORY_XYRAM, 8},
        [INVERSION_TILE_1] = {DELCORE_MEMORY_XYRAM, TILE_BYTES * TILE_ROWS},
        [INVERSION_INPUT_CHAIN] = {DELCORE_MEMORY_SYSTEM, N_TILES * sizeof(struct sdma_descriptor)},
        [INVERSION_OUTPUT_CHAIN] = {DELCORE_MEMORY_SYSTEM,
                                    N_TILES * sizeof(struct sdma_descriptor)},
        [INVERSION_TABLE] = {DELCORE_MEMORY_XYRAM, 8},
        [INVERSION_DESTINATION] = {DELCORE_MEMORY_SYSTEM, IMAGE_SIZE},
        [INVERSION_INPUT_CODE] = {DELCORE_MEMORY_SYSTEM, N_TILES * 60},
        [INVERSION_OUTPUT_CODE] = {DELCORE_MEMORY_SYSTEM, N_TILES * 60},
    };

    if (!rig_load(rig, test, "inversiontest", 1, error))
        return FALSE;
    rig->channels = delcore_resource_request_channels(test->device, 2, error);
    if (!rig->channels)
        return FALSE;
    for (guint i = 0; i < INVERSION_ARGUMENTS; i++)
        if (!rig_add(rig, arguments[i].type, arguments[i].size, error))
            return FALSE;

    guint32 mask = delcore_resource_get_mask(rig->channels);

    rig->words[INVERSION_CHANNELS][0] = g_bit_nth_lsf(mask, -1);
    rig->words[INVERSION_CHANNELS][1] = g_bit_nth_msf(mask, -1);
    rig->words[INVERSION_TABLE][0] = N_TILES;
    rig->words[INVERSION_TABLE][1] = TILE_BYTES * TILE_ROWS;
    write_descriptors((struct sdma_descriptor *)rig->words[INVERSION_INPUT_CHAIN]);
    write_descriptors((struct sdma_descriptor *)rig->words[INVERSION_OUTPUT_CHAIN]);
    for (guint32 i = 0; i < IMAGE_SIZE / 4; i++)
        rig->words[INVERSION_SOURCE][i] = pattern(rig, i);
    return rig_create_job(rig, INVERSION_DESTINATION, error);
}

static gboolean set_up_chain(const Rig *rig, DelcoreChainDirection direction, GError **error)
{
    gboolean input = direction == DELCORE_CHAIN_INPUT;
    const DelcoreChain chain = {
        .core = rig->core,
        .channel = rig->words[INVERSION_CHANNELS][!input],
        .direction = direction,
        .external = rig->buffers[input ? INVERSION_SOURCE : INVERSION_DESTINATION],
        .internal = {rig->buffers[INVERSION_TILE_0], rig->buffers[INVERSION_TILE_1]},
        .descriptors = rig->buffers[input ? INVERSION_INPUT_CHAIN : INVERSION_OUTPUT_CHAIN],
        .code = rig->buffers[input ? INVERSION_INPUT_CODE : INVERSION_OUTPUT_CODE],
    };

    return delcore_job_setup_chain(rig->job, &chain, error);
}

static gboolean run_inversions(const Selftest *test, Rig *const *rigs, guint count, GError **error)
{
    for (guint i = 0; i < count; i++)
        if (!set_up_chain(rigs[i], DELCORE_CHAIN_INPUT, error) ||
            !set_up_chain(rigs[i], DELCORE_CHAIN_OUTPUT, error) ||
            !delcore_job_enqueue(rigs[i]->job, error))
            return FALSE;
    for (guint i = 0; i < count; i++)
        if (!delcore_job_wait(rigs[i]->job, test->timeout_ms, error))
            return FALSE;
    return TRUE;
}

gboolean selftest_inversion(const Selftest *test, guint n_cores, Throughput *throughput,
                            GError **error)
{
    g_auto(Rig) first = {0};
    g_auto(Rig) second = {0};
    Rig *const rigs[MAX_CORES] = {&first, &second};
    gint64 best = G_MAXINT64;

    g_return_val_if_fail(n_cores <= MAX_CORES, FALSE);
    for (guint i = 0; i < n_cores; i++)
        if (!prepare_inversion(rigs[i], test, error))
            return FALSE;
    for (guint round = 0; round < INVERSION_ROUNDS; round++) {
        gint64 start = g_get_monotonic_time();

        if (!run_inversions(test, rigs, n_cores, error))
            return FALSE;

        gint64 elapsed = g_get_monotonic_time() - start;

        best = CLAMP(elapsed, 1, best);
    }
    for (guint i = 0; i < n_cores; i++)
        for (guint32 word = 0; word < IMAGE_SIZE / 4; word++)
            if (!expect(rigs[i]->words[INVERSION_DESTINATION][word], ~pattern(rigs[i], word),
                        "a word of the inverted image", error))
                return FALSE;
    throughput->megabytes_per_second = (double)n_cores * IMAGE_SIZE / best;
    return TRUE;
}
