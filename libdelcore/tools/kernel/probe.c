#include "libdelcore/tools/kernel/probe.h"

#include "libdelcore/ops/format.h"
#include "libdelcore/tools/kernel/kernel.h"

#include <string.h>

#define MARGIN (2 * DELCORE_KERNEL_MAX_HALO)

/* Samples with a margin of noise. Rectangles count from the tile's corner. */
typedef struct {
    guint8 *bytes, *before;
    DelcoreRect all;
} Field;

/* Two trials have the same tile and halo, and differ in every other byte. */
typedef struct {
    DelcoreKernelTile tile;
    Field inputs[3], outputs[3], scratch;
    gint32 scratch_size;
} Trial;

static guint8 *field_at(const Field *field, gint32 x, gint32 y)
{
    return field->bytes + (y - field->all.y) * field->all.width + (x - field->all.x);
}

static gboolean contains(DelcoreRect rect, gint32 x, gint32 y)
{
    return !rect_is_empty(rect_intersect(rect, (DelcoreRect){x, y, 1, 1}));
}

/* Outside @shared, the bytes of a @flipped field are the complements of the other's. */
static void field_init(Field *field, DelcoreRect all, DelcoreRect shared, gboolean flipped,
                       guint32 seed)
{
    const gsize size = (gsize)all.width * all.height;
    guint8 *byte = g_malloc(size);

    *field = (Field){byte, g_malloc(size), all};
    for (gint32 y = all.y; y < all.y + all.height; y++) {
        for (gint32 x = all.x; x < all.x + all.width; x++) {
            seed = seed * 1664525u + 1013904223u;
            *byte++ = (seed >> 24) ^ (flipped && !contains(shared, x, y) ? 0xFF : 0);
        }
    }
    memcpy(field->before, field->bytes, size);
}

/* Finds a byte outside @allowed that has changed. */
static gboolean find_change(const Field *field, DelcoreRect allowed, gint32 *x, gint32 *y)
{
    for (gint32 i = 0; i < field->all.width * field->all.height; i++) {
        if (field->bytes[i] == field->before[i])
            continue;
        *x = field->all.x + i % field->all.width;
        *y = field->all.y + i / field->all.width;
        if (!contains(allowed, *x, *y))
            return TRUE;
    }
    return FALSE;
}

static void field_clear(const Field *field)
{
    g_free(field->bytes);
    g_free(field->before);
}

static void trial_clear(Trial *trial)
{
    for (gint32 i = 0; i < trial->tile.n_planes; i++) {
        field_clear(&trial->inputs[i]);
        field_clear(&trial->outputs[i]);
    }
    field_clear(&trial->scratch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static DelcoreRect surround(const DelcoreKernelPlane *plane, gint32 by)
{
    return rect_from_edges(-by, -by, plane->width + by, plane->height + by);
}

static void run_trial(Trial *trial, const KernelCode *code, gboolean flipped)
{
    const DelcoreRect reach = surround(&trial->tile.planes[0], code->info->halo);

    for (gint32 i = 0; i < trial->tile.n_planes; i++) {
        DelcoreKernelPlane *plane = &trial->tile.planes[i];
        DelcoreRect wider = surround(plane, MARGIN);

        /* Unlike strides show a kernel that uses one for the other. */
        wider.width += 3 + i;
        field_init(&trial->inputs[i], wider, surround(plane, code->info->halo), flipped, i);
        field_init(&trial->outputs[i], surround(plane, MARGIN), (DelcoreRect){0}, flipped, 3 + i);
        plane->in = field_at(&trial->inputs[i], 0, 0);
        plane->in_stride = trial->inputs[i].all.width;
        plane->out = field_at(&trial->outputs[i], 0, 0);
        plane->out_stride = trial->outputs[i].all.width;
    }
    trial->scratch_size = code->info->scratch * reach.width * reach.height;

    /* Room for a kernel that takes the most scratch there can be, and declares none. */
    const gint32 room = 2 * DELCORE_KERNEL_MAX_SCRATCH * reach.width * reach.height + 4096;

    field_init(&trial->scratch, (DelcoreRect){0, 0, room, 1}, (DelcoreRect){0}, flipped, 6);
    trial->scratch.all.x = -(MARGIN + (gint32)(-(guintptr)trial->scratch.bytes & 31));
    trial->tile.scratch = field_at(&trial->scratch, 0, 0);
    code->function(&trial->tile);
}

static gboolean check_writes(const Trial *trial, GError **error)
{
    gint32 x, y;

    for (gint32 i = 0; i < trial->tile.n_planes; i++) {
        const DelcoreKernelPlane *plane = &trial->tile.planes[i];

        if (find_change(&trial->outputs[i], surround(plane, 0), &x, &y))
            return KERNEL_FAIL(error, "it writes outside the tile: at %d,%d of plane %d (%dx%d)", x,
                               y, i, plane->width, plane->height);
        if (find_change(&trial->inputs[i], (DelcoreRect){0}, &x, &y))
            return KERNEL_FAIL(error, "it writes to its input: at %d,%d of plane %d", x, y, i);
    }
    if (find_change(&trial->scratch, (DelcoreRect){0, 0, trial->scratch_size, 1}, &x, &y))
        return KERNEL_FAIL(error, "it writes outside its scratch: at byte %d of %d", x,
                           trial->scratch_size);
    return TRUE;
}

static gboolean is_untouched(const Field *field, gint32 x, gint32 y)
{
    return *field_at(field, x, y) == field->before[field_at(field, x, y) - field->bytes];
}

static gboolean compare(const Trial *first, const Trial *second, GError **error)
{
    for (gint32 i = 0; i < first->tile.n_planes; i++) {
        const Field *a = &first->outputs[i], *b = &second->outputs[i];
        const DelcoreKernelPlane *plane = &first->tile.planes[i];

        for (gint32 k = 0; k < plane->width * plane->height; k++) {
            const gint32 x = k % plane->width, y = k / plane->width;

            if (is_untouched(a, x, y) && is_untouched(b, x, y))
                return KERNEL_FAIL(error, "it leaves %d,%d of plane %d (%dx%d) unwritten", x, y, i,
                                   plane->width, plane->height);
            if (*field_at(a, x, y) != *field_at(b, x, y))
                return KERNEL_FAIL(error,
                                   "the result depends on the tiling: %d,%d of plane %d comes from "
                                   "beyond the halo, or from scratch or output not yet written",
                                   x, y, i);
        }
    }
    return TRUE;
}

gboolean kernel_probe(const KernelCode *code, const DelcoreUserKernelSettings *settings,
                      DelcoreFormat format, gint32 width, gint32 height, gboolean is_whole,
                      GError **error)
{
    const DelcoreFormatInfo *info = delcore_format_get_info(format);
    const DelcoreRect rect = {is_whole ? 0 : 40, is_whole ? 0 : 22, width, height};
    const DelcoreRect picture = {0, 0, width + 2 * rect.x, height + 2 * rect.y};
    UserParams params = {0};
    DelcoreKernelTile tile = {.n_planes = info->family == DELCORE_FAMILY_GRAY ? 1 : 3,
                              .model = delcore_kernel_model_of(format),
                              .params = params.values,
                              .table = params.table,
                              .table_size = (gint32)settings->table_size,
                              .amount = (float)settings->amount};

    delcore_kernel_fill_params(code, settings, &params);
    for (gint32 i = 0; i < tile.n_planes; i++) {
        const gint32 x_shift = i ? info->x_shift : 0, y_shift = i ? info->y_shift : 0;
        const DelcoreRect part = rect_subsample(rect, x_shift, y_shift);
        const DelcoreRect whole = rect_subsample(picture, x_shift, y_shift);

        tile.planes[i] = (DelcoreKernelPlane){.width = part.width,
                                              .height = part.height,
                                              .x = part.x,
                                              .y = part.y,
                                              .full_width = whole.width,
                                              .full_height = whole.height};
    }

    g_auto(Trial) first = {.tile = tile};
    g_auto(Trial) second = {.tile = tile};

    run_trial(&first, code, FALSE);
    run_trial(&second, code, TRUE);
    return check_writes(&first, error) && check_writes(&second, error) &&
           compare(&first, &second, error);
}
