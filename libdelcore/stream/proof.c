#include "libdelcore/stream/proof.h"

#include "libdelcore/debug.h"

#include <delcore/error.h>
#include <string.h>

#define FIRST_SAMPLE 4
/* Their tiles cannot be picked out, and the state that is handed on leaves with the last. */
#define FIRST_SEQUENTIAL_SAMPLE 16
#define SAMPLE_GROWTH 4
#define LONGEST_SAMPLE_NS 100000000
/* Longer, so that one pause of the host does not decide. */
#define LONGEST_REPEAT_NS 300000000

/* Evenly from the first tile to the last, so that edges and the middle are among them. */
static void pick_tiles(const DelcoreProof *proof, guint count, GArray *sample)
{
    const GArray *all = proof->plan->tiles;

    g_array_set_size(sample, 0);
    for (guint i = 0; i < count; i++) {
        const guint index =
            proof->pass->sequential ? i : (guint)((guint64)i * (all->len - 1) / MAX(count - 1, 1));

        g_array_append_val(sample, g_array_index(all, DelcoreTileNeeds, index));
    }
}

static void append_window(GByteArray *bytes, const DelcorePlane *plane, DelcoreRect window)
{
    const DelcoreView view = delcore_plane_view(plane, window);

    for (gint32 y = 0; y < view.window.height; y++)
        g_byte_array_append(bytes, view.data + (gsize)y * view.stride, window.width);
}

static GByteArray *read_outputs(const DelcorePass *pass, const GArray *tiles,
                                const DelcoreFrame *mapped)
{
    GByteArray *bytes = g_byte_array_new();

    for (guint i = 0; i < tiles->len; i++)
        for (guint port = pass->n_inputs; port < pass->n_inputs + pass->n_outputs; port++)
            for (guint plane = 0; plane < pass->layouts[port].n_planes; plane++)
                append_window(bytes, &mapped[port].planes[plane],
                              g_array_index(tiles, DelcoreTileNeeds, i).windows[port][plane]);
    return bytes;
}

/* For a pass that works in place, whose one output is the last port. NULL if it cannot be mapped.
 */
static GByteArray *save_output(const DelcoreProof *proof, const GArray *tiles, GError **error)
{
    const guint n_ports = proof->pass->n_inputs + proof->pass->n_outputs;
    DelcoreFrame mapped[DELCORE_MAX_PORTS];

    if (!delcore_frames_map(proof->frames, n_ports, mapped, error))
        return NULL;

    GByteArray *saved = read_outputs(proof->pass, tiles, mapped);

    delcore_frames_unmap(mapped, n_ports);
    return saved;
}

static void restore_output(const DelcorePass *pass, const GArray *tiles, const DelcoreFrame *mapped,
                           const guint8 *saved)
{
    const guint port = pass->n_inputs;

    for (guint i = 0; i < tiles->len; i++) {
        for (guint plane = 0; plane < pass->layouts[port].n_planes; plane++) {
            const DelcoreView view =
                delcore_plane_view(&mapped[port].planes[plane],
                                   g_array_index(tiles, DelcoreTileNeeds, i).windows[port][plane]);

            for (gint32 y = 0; y < view.window.height; y++, saved += view.window.width)
                memcpy(view.data + (gsize)y * view.stride, saved, view.window.width);
        }
    }
}

/* The CPU makes the very same tiles, so that no wrong byte outlasts this. @saved is what they held
 * before, if the pass works in place, and they hold it again afterwards. */
static gboolean compare_with_cpu(const DelcoreProof *proof, const DelcorePlan *sample,
                                 const GByteArray *saved, GError **error)
{
    const DelcorePass *pass = proof->pass;
    const guint n_ports = pass->n_inputs + pass->n_outputs;
    DelcoreFrame mapped[DELCORE_MAX_PORTS];
    guint n_wrong = 0;

    if (!delcore_frames_map(proof->frames, n_ports, mapped, error))
        return FALSE;

    g_autoptr(GByteArray) got = read_outputs(pass, sample->tiles, mapped);

    if (saved)
        restore_output(pass, sample->tiles, mapped, saved->data);
    delcore_workers_run(proof->workers, pass, sample, mapped);

    g_autoptr(GByteArray) wanted = read_outputs(pass, sample->tiles, mapped);

    if (saved)
        restore_output(pass, sample->tiles, mapped, saved->data);
    delcore_frames_unmap(mapped, n_ports);
    if (got->len == 0 || memcmp(got->data, wanted->data, got->len) == 0)
        return TRUE;
    for (guint i = 0; i < got->len; i++)
        n_wrong += got->data[i] != wanted->data[i];
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE,
                "the DSP's %s kernel got %u of %u bytes wrong; `delcore selftest` tries them all",
                pass->kernel->name, n_wrong, got->len);
    return FALSE;
}

gboolean delcore_proof_run(const DelcoreProof *proof, gint64 *dsp_ns, GError **error)
{
    const guint n_tiles = proof->plan->tiles->len;
    g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(DelcoreTileNeeds));
    DelcorePlan sample = *proof->plan;
    guint count = MIN(n_tiles, proof->pass->sequential ? FIRST_SEQUENTIAL_SAMPLE : FIRST_SAMPLE);

    sample.tiles = tiles;
    *dsp_ns = G_MAXINT64;
    /* Loading firmware and starting jobs weigh heavily on a few tiles, and only ever add time. So a
     * pass that seems too slow has its sample run again, and then larger ones, while that is quick.
     */
    for (guint round = 0;; round++) {
        g_autoptr(GByteArray) saved = NULL;
        gint64 busy_ns;

        pick_tiles(proof, count, tiles);
        sample.bytes = proof->plan->bytes * count / n_tiles;
        if (proof->pass->is_in_place && !(saved = save_output(proof, tiles, error)))
            return FALSE;
        if (!delcore_offload_run(proof->offload, proof->pass, &sample, proof->frames, &busy_ns,
                                 error) ||
            !compare_with_cpu(proof, &sample, saved, error))
            return FALSE;
        *dsp_ns = MIN(*dsp_ns, busy_ns * n_tiles / count);
        delcore_debug("stream", "proof of %s: %u of %u tiles agree, in %" G_GINT64_FORMAT " ns",
                      proof->pass->kernel->name, count, n_tiles, busy_ns);

        const guint next = round == 0 ? count : MIN(n_tiles, count * SAMPLE_GROWTH);

        if (*dsp_ns <= proof->interval_ns || (round > 0 && next == count) ||
            *dsp_ns / n_tiles * next > (round == 0 ? LONGEST_REPEAT_NS : LONGEST_SAMPLE_NS))
            return TRUE;
        count = next;
    }
}
